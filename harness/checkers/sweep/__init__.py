"""The rules for a sweep: each compares one saved history with those of the clean runs."""
