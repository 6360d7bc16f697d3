"""`resume-conformance parked` for LangGraph. `runs.py` is the way in."""
