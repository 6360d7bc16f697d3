# The adapter package has tests of its own, which test_formats.py runs with it installed.
collect_ignore = ["format-1"]
