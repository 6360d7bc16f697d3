"""The worker of JavaScript adapters. It speaks the same protocol as the Python one."""
