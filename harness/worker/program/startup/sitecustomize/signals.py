"""Holds signals back during the system calls that the sweep may stop.

A signal would make a stopped call fail with EINTR. Python tries a write again, but not these,
which a signal never interrupts on their own.
"""

from __future__ import annotations

import functools
import os
import signal
import socket

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_ALL = set(map(int, signal.valid_signals()))
# The function of `signal` makes an enum of each number, which takes longer than the call.
_set_mask = __import__("_signal").pthread_sigmask


class _Undisturbed:
    """Unlike a function, it does not become a method when a class holds it."""

    def __init__(self, call: Callable[..., Any]) -> None:
        functools.update_wrapper(self, call)
        self._call = call

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        before = _set_mask(signal.SIG_BLOCK, ())
        try:
            _set_mask(signal.SIG_BLOCK, _ALL)
            return self._call(*arguments, **options)
        finally:
            _set_mask(signal.SIG_SETMASK, before)


def install() -> None:
    for name in ("rename", "replace", "link", "unlink", "remove", "mkdir", "uname"):
        call = getattr(os, name)
        setattr(os, name, undisturbed := _Undisturbed(call))
        for able in (os.supports_dir_fd, os.supports_follow_symlinks):
            able.update([undisturbed] if call in able else [])
    for name in ("connect", "connect_ex"):
        method = functools.partialmethod(_Undisturbed(getattr(socket.socket, name)))
        setattr(socket.socket, name, method)
