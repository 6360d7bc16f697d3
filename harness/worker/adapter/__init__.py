"""Drives a framework through its adapter."""
