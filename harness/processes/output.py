"""Drains what a process prints, so that it never blocks and never fills the memory."""

import asyncio
import os
from collections.abc import Callable
from typing import TypeAlias

Echo: TypeAlias = Callable[[str], None]

FLOOD_BYTES = 16 << 20
FLOOD_MESSAGE = f"printed more than {FLOOD_BYTES >> 20} MiB, and was stopped"
TAIL_BYTES = 1 << 16
_ECHO_BYTES = 1 << 18


class Output:
    """Hand `write_end` to the process, and close it here afterwards."""

    def __init__(self, echo: Echo | None, on_flood: Callable[[], None]) -> None:
        self._read_end, self.write_end = os.pipe()
        os.set_blocking(self._read_end, False)
        self._echo, self._on_flood = echo, on_flood
        self._tail, self._unechoed, self._total = b"", b"", 0
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._read_end, self.drain)

    @property
    def tail(self) -> str:
        return self._tail.decode(errors="replace")

    @property
    def last_words(self) -> str:
        lines = self.tail.strip().splitlines()
        return f" Its last output: {lines[-1][-200:]}" if lines else ""

    def close(self) -> None:
        if self._read_end >= 0:
            self.drain()
            self._loop.remove_reader(self._read_end)
            os.close(self._read_end)
            self._read_end = -1
            if self._echo and self._unechoed:
                self._echo(self._unechoed.decode(errors="replace"))

    def drain(self) -> None:
        try:
            data = os.read(self._read_end, 1 << 16)
        except BlockingIOError:
            return
        self._total += len(data)
        self._tail = (self._tail + data)[-TAIL_BYTES:]
        if self._echo and self._total <= _ECHO_BYTES:
            *lines, self._unechoed = (self._unechoed + data).split(b"\n")
            for line in lines:
                self._echo(line.decode(errors="replace"))
        if not data or self._total > FLOOD_BYTES:
            self._loop.remove_reader(self._read_end)
            if data:
                self._on_flood()
