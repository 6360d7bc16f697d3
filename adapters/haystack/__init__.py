"""The adapters for Haystack."""
