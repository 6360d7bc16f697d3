"""What a swept program loads as it starts. This folder is put on its PYTHONPATH."""
