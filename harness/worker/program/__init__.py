"""Runs a user's command or function for a sweep."""
