"""Moves the date and time that Python shows. Timers keep their pace."""

from __future__ import annotations

import ctypes
import datetime
import gc
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class _Plain:
    """Unlike a function, it does not become a method when a class holds it, as `logging` does."""

    def __init__(self, name: str, call: Callable[..., Any]) -> None:
        self.__name__, self._call = name, call

    def __call__(self, *arguments: Any) -> Any:
        return self._call(*arguments)


def shift(seconds: float) -> None:
    real: Any = type(time)("time")
    vars(real).update(vars(time))

    def now(given: float | None = None) -> float:
        return real.time() + seconds if given is None else given

    moved: dict[str, Callable[..., Any]] = {
        "time": now,
        "time_ns": lambda: real.time_ns() + int(seconds * 1e9),
        "localtime": lambda at=None: real.localtime(now(at)),
        "gmtime": lambda at=None: real.gmtime(now(at)),
        "ctime": lambda at=None: real.ctime(now(at)),
        "asctime": lambda at=None: real.asctime(at or time.localtime()),
        "strftime": lambda form, at=None: real.strftime(form, at or time.localtime()),
    }
    for name, call in moved.items():
        setattr(time, name, _Plain(name, call))
    utc = datetime.timezone.utc  # noqa: UP017 (Python 3.8 lacks datetime.UTC)
    _replace(datetime.date, "today", lambda cls: cls.fromtimestamp(now()))
    _replace(datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(now(), tz))
    _replace(datetime.datetime, "utcnow", lambda cls: cls.now(utc).replace(tzinfo=None))


def _replace(kind: type, name: str, method: Callable[..., Any]) -> None:
    """These types refuse a new attribute. A subclass in their place would fail checks of type."""
    gc.get_referents(vars(kind))[0][name] = classmethod(method)
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
