"""Stands between a program and its database on loopback, and sees each commit."""
