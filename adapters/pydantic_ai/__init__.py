"""Adapters for Pydantic AI."""
