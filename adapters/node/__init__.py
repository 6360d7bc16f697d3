"""What JavaScript adapters import, as `#resume-conformance`."""
