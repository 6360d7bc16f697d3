"""Histories and results as they are written down, with secrets left out."""
