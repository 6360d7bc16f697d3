"""Finds the release of a package at which a verdict changed."""
