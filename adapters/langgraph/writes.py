"""Shows a saver's writes to the harness, whatever the saver's class."""

from typing import Any

from resume_conformance import watch_writes


def report_writes(run: Any, saver: object, asynchronous: bool) -> None:
    """Only the pair that LangGraph will call is wrapped: the other often delegates to it."""
    methods = ("aput", "aput_writes") if asynchronous else ("put", "put_writes")
    watch_writes(run, saver, *methods, asynchronous=asynchronous)
