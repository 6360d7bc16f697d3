"""Shows a saver's writes to the harness, whatever the saver's class."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from resume_conformance import Run


def report_writes(run: Run, saver: object, asynchronous: bool) -> None:
    """Only the pair that LangGraph will call is wrapped: the other often delegates to it."""
    wrap, prefix = (_around_coroutine, "a") if asynchronous else (_around_function, "")
    for label in ("put", "put_writes"):
        method = getattr(saver, prefix + label)
        # LangGraph reads the method's signature, which `wraps` keeps.
        vars(saver)[prefix + label] = wraps(method)(wrap(run, label, method))


def _around_function(run: Run, label: str, method: Callable[..., Any]) -> Callable[..., Any]:
    def write(*args: Any, **kwargs: Any) -> Any:
        with run.writing(label):
            return method(*args, **kwargs)

    return write


def _around_coroutine(run: Run, label: str, method: Callable[..., Any]) -> Callable[..., Any]:
    async def write(*args: Any, **kwargs: Any) -> Any:
        async with run.writing(label):
            return await method(*args, **kwargs)

    return write
