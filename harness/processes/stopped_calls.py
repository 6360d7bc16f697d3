"""The controller's side of `worker/program/syscalls.py`: each stopped call, and its release."""

import asyncio
import errno
import fcntl
import os
import select
import struct
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from resume_conformance.harness.worker.program.syscalls import NAMES

_RECEIVE, _SEND, _IS_VALID, _CONTINUE = 0xC0502100, 0xC0182101, 0x80082102, 1
_NOTICE, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_CURRENT_FOLDER = -100


@dataclass(frozen=True)
class StoppedCall:
    """Its thread waits until `release` or `answer`. Reading from it raises OSError if the thread
    has died."""

    name: str
    thread: int
    arguments: tuple[int, ...]
    _id: int
    _listener: "Listener"

    def release(self, allowed: bool = True) -> None:
        """False makes the call fail with "permission denied"."""
        self._send(*((0, _CONTINUE) if allowed else (-errno.EACCES, 0)))

    def answer(self, error: int = 0) -> None:
        """End the call without making it."""
        self._send(-error, 0)

    def is_waiting(self) -> bool:
        return self._listener.control(_IS_VALID, struct.pack("Q", self._id))

    def _send(self, error: int, flags: int) -> None:
        self._listener.control(_SEND, _ANSWER.pack(self._id, 0, error, flags))

    def read(self, address: int, size: int) -> bytes:
        with open(f"/proc/{self.thread}/mem", "rb", buffering=0) as memory:  # noqa: PTH123
            return os.pread(memory.fileno(), size, address)

    def memory(self, argument: int, size: int) -> bytes:
        return self.read(self.arguments[argument], size)

    def write(self, address: int, data: bytes) -> None:
        with open(f"/proc/{self.thread}/mem", "r+b", buffering=0) as memory:  # noqa: PTH123
            os.pwrite(memory.fileno(), data, address)

    def file(self, argument: int) -> str:
        """The path of the descriptor in that argument."""
        (descriptor,) = struct.unpack("i", struct.pack("I", self.arguments[argument] & 0xFFFFFFFF))
        link = "cwd" if descriptor == _CURRENT_FOLDER else f"fd/{descriptor}"
        return os.readlink(f"/proc/{self.thread}/{link}")  # noqa: PTH115

    def path(self, argument: int, folder_argument: int | None = None) -> str:
        path = os.fsdecode(self.memory(argument, 4096).partition(b"\0")[0])
        folder = (
            f"/proc/{self.thread}/cwd" if folder_argument is None else self.file(folder_argument)
        )
        parent, name = os.path.split(os.path.join(folder, path))  # noqa: PTH118
        return f"{os.path.realpath(parent)}/{name}"


class Listener:
    def __init__(self, descriptor: int, on_call: Callable[[StoppedCall], None]) -> None:
        self._descriptor, self._on_call = descriptor, on_call
        self._pending = select.poll()
        self._pending.register(descriptor, select.POLLIN)
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(descriptor, self._receive)

    def close(self) -> None:
        if self._descriptor >= 0:
            self._loop.remove_reader(self._descriptor)
            os.close(self._descriptor)
            self._descriptor = -1

    def _receive(self) -> None:
        # It is also readable once every process has ended, and receiving would then block.
        events = sum(event for _, event in self._pending.poll(0))
        if not events & select.POLLIN:
            return self.close() if events else None
        notice = bytearray(_NOTICE.size)
        if self.control(_RECEIVE, notice):
            id_, thread, _, number, _, _, *arguments = _NOTICE.unpack(notice)
            self._on_call(StoppedCall(NAMES[number], thread, tuple(arguments), id_, self))
        return None

    def control(self, request: int, data: bytes | bytearray) -> bool:
        """False if the call, or every process, has ended meanwhile."""
        with suppress(OSError, ValueError):
            fcntl.ioctl(self._descriptor, request, data)
            return True
        return False
