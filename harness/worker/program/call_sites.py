"""Finds the line of the user's code behind each request to the mock service."""

import asyncio
import os
import socket
import ssl
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import Context, ContextVar, copy_context
from functools import cache
from pathlib import Path
from typing import Any

from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import CallSite
from resume_conformance.harness.worker.program.users_code import is_users

# A call is often made in a small helper, whose line alone would say little.
_FRAMES_SHOWN = 2
# A library may send from a task or a thread of its own, far from the user's frames.
_handed_over_at: ContextVar[str] = ContextVar("handed_over_at", default="")


def here() -> str:
    places: list[str] = []
    frame: Any = sys._getframe(1)
    while frame and len(places) < _FRAMES_SHOWN:
        if file := _users_file(frame.f_code.co_filename):
            places.append(f"{file}:{frame.f_lineno}")
        frame = frame.f_back
    return ", from ".join(places) or _handed_over_at.get()


def install(channel: Channel, not_to: str) -> None:
    """Before anything is sent, tell the controller from where. The port `not_to` is the database's,
    whose messages are many and no calls."""

    def reporting(send: Callable[..., Any]) -> Callable[..., Any]:
        def report_and_send(self: socket.socket, *arguments: Any) -> Any:
            with suppress(OSError):
                if self.family == socket.AF_INET and str(self.getpeername()[1]) != not_to:
                    channel.tell(CallSite(self.getsockname()[1], here()))
            return send(self, *arguments)

        return report_and_send

    create_task: Any = asyncio.BaseEventLoop.create_task
    submit = ThreadPoolExecutor.submit

    def create_task_from_here(self: Any, coro: Any, **options: Any) -> Any:
        context = copy_context()
        context.run(_handed_over_at.set, here())
        return context.run(create_task, self, coro, **options)

    def submit_from_here(self: Any, work: Any, /, *arguments: Any, **options: Any) -> Any:
        site = here()

        def perform() -> Any:
            # `asyncio.to_thread` brings a context of its own, as the `run` of that context.
            context = getattr(getattr(work, "func", None), "__self__", None)
            if isinstance(context, Context):
                context.run(_handed_over_at.set, site)
            _handed_over_at.set(site)
            return work(*arguments, **options)

        return submit(self, perform)

    for name in ("send", "sendall", "sendmsg"):
        setattr(socket.socket, name, reporting(getattr(socket.socket, name)))
    ssl.SSLSocket.send = reporting(ssl.SSLSocket.send)  # type: ignore[method-assign]
    asyncio.BaseEventLoop.create_task = create_task_from_here  # type: ignore[method-assign]
    ThreadPoolExecutor.submit = submit_from_here  # type: ignore[method-assign]


@cache
def _users_file(file: str) -> str:
    return file.removeprefix(f"{Path.cwd()}{os.sep}") if is_users(file) else ""
