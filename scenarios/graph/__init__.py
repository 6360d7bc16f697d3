"""Workflows as steps and links, and the state that they keep."""
