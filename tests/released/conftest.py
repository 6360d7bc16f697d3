# The adapter package has tests of its own, which test_format_1.py runs with it installed.
collect_ignore = ["format-1"]
