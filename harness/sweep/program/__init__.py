"""The program under test: its processes, its server, how it starts, and what it has around it."""
