"""Lets the sweep end the program's next long wait at once: a time-out, or a pause before a retry.

The sweep sends the port of a client whose answer it holds, or 0. The reply is "skipped" if a wait
has been ended, "none" if that client will wait for ever, and otherwise "unknown".
"""

from __future__ import annotations

import os
import select
import signal
import socket
import ssl
import sys
import threading
import time
from contextlib import suppress
from functools import partial

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import FrameType
    from typing import Any

# A shorter timer is a tick, and is left to run.
_LONG, _FOR_EVER = 1.0, 3600
# By its own port, each socket that a thread reads from: until when, and how to wake that thread.
_reading: dict[int, tuple[float | None, Callable[[], object]]] = {}
_sleeping: dict[threading.Event, float] = {}
_skipped = 0.0


def _now() -> float:
    """With the time that was skipped, so that waits end in the order in which they really would."""
    return time.monotonic() + _skipped


def install(folder: str) -> None:
    def listen() -> None:
        with suppress(OSError):
            server = socket.socket(socket.AF_UNIX)
            server.bind(f"{folder}/{os.getpid()}")
            server.listen()
            threading.Thread(target=_serve, args=[server], daemon=True).start()

    for name in ("recv", "recv_into"):
        setattr(socket.socket, name, _wakeable(getattr(socket.socket, name)))
    ssl.SSLSocket.read = _wakeable(ssl.SSLSocket.read)  # type: ignore[method-assign]
    time.sleep = partial(_sleep, time.sleep)
    listen()
    os.register_at_fork(after_in_child=listen)


def _wakeable(receive: Callable[..., Any]) -> Callable[..., Any]:
    def wait_and_receive(self: socket.socket, *arguments: Any, **options: Any) -> Any:
        timeout = self.gettimeout()
        # A read with flags, or one that TLS has data for, may not wait at all.
        is_ready = self.pending() if isinstance(self, ssl.SSLSocket) else arguments[1:]
        if timeout == 0 or is_ready or self.family not in (socket.AF_INET, socket.AF_INET6):
            return receive(self, *arguments, **options)
        port, (woken, wake), waiting = self.getsockname()[1], os.pipe(), select.poll()
        _reading[port] = timeout and _now() + timeout, partial(os.write, wake, b"!")
        try:
            for source in (self.fileno(), woken):
                waiting.register(source, select.POLLIN)
            if self.fileno() not in dict(waiting.poll(timeout and timeout * 1000)):
                raise socket.timeout("timed out")  # noqa: UP041 (another class before 3.10)
        finally:
            _reading.pop(port, None)
            os.close(woken)
            os.close(wake)
        return receive(self, *arguments, **options)

    return wait_and_receive


def _sleep(sleep: Callable[[float], None], seconds: float) -> None:
    if seconds < _LONG:
        return sleep(seconds)
    _sleeping[woken := threading.Event()] = _now() + seconds
    try:
        woken.wait(seconds)
    finally:
        del _sleeping[woken]
    return None


def _serve(server: socket.socket) -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    while True:
        with suppress(OSError, ValueError), server.accept()[0] as sweep:
            sweep.sendall(_skip(int(sweep.recv(16))))


def _skip(port: int) -> bytes:
    global _skipped
    frames = [frame for top in sys._current_frames().values() for frame in _stack(top)]
    loops = [f.f_locals["self"] for f in frames if _is(f, "base_events.py", "run_forever")]
    ends = [_reading.get(port, (None, int)), *((t, e.set) for e, t in _sleeping.copy().items())]
    waits = [(until - _now(), wake) for until, wake in ends if until]
    for loop in loops:
        left = (timer.when() - loop.time() for timer in loop._scheduled[:] if not timer.cancelled())
        waits += [(seconds, int) for seconds in left if seconds > _LONG]
    if waits and _skipped < _FOR_EVER:
        seconds, wake = min(waits, key=lambda wait: wait[0])
        _skipped += max(seconds, 0)
        for loop in loops:
            _advance(loop, max(seconds, 0))
        wake()
        return b"skipped"
    # These may end the wait too, and cannot be skipped.
    futures = (f for f in frames if f.f_code.co_filename.endswith("futures/_base.py"))
    timed = (
        any(f.f_locals.get("timeout") for f in futures) or signal.getitimer(signal.ITIMER_REAL)[0]
    )
    return b"none" if (port in _reading or loops) and not timed else b"unknown"


def _advance(loop: Any, seconds: float) -> None:
    before = loop.time
    loop.time = lambda: before() + seconds
    loop.call_soon_threadsafe(int)


def _stack(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def _is(frame: FrameType, file: str, function: str) -> bool:
    return frame.f_code.co_name == function and frame.f_code.co_filename.endswith(file)
