"""Shows the harness when a framework writes to its store."""

from collections.abc import Callable
from functools import wraps
from inspect import iscoroutinefunction
from typing import Any, Protocol

from resume_conformance.adapters.api import StoreWrite


class _Writer(Protocol):
    def writing(self, label: str = "write") -> StoreWrite: ...


def watch_writes(run: _Writer, store: object, *methods: str, asynchronous: bool = False) -> None:
    """Wrap methods of a store in `run.writing`. Give its class if the framework makes copies.

    `asynchronous` is for methods that return an awaitable without being `async def`.
    """
    for name in methods:
        method = getattr(store, name)
        wrap = _awaiting if asynchronous or iscoroutinefunction(method) else _calling
        # Some frameworks read the method's signature, which `wraps` keeps.
        watched = wraps(method)(wrap(run, name, method))
        if isinstance(store, type):
            setattr(store, name, watched)
        else:
            vars(store)[name] = watched


def _calling(run: _Writer, label: str, method: Callable[..., Any]) -> Callable[..., Any]:
    def write(*args: Any, **kwargs: Any) -> Any:
        with run.writing(label):
            return method(*args, **kwargs)

    return write


def _awaiting(run: _Writer, label: str, method: Callable[..., Any]) -> Callable[..., Any]:
    async def write(*args: Any, **kwargs: Any) -> Any:
        async with run.writing(label):
            return await method(*args, **kwargs)

    return write
