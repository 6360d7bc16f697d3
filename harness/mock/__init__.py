"""The mock service that trials and sweeps call."""
