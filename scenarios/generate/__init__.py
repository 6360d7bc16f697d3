"""Random scenarios for `explore`, and how a failing one is made smaller."""
