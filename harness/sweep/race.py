"""Keeps two racing replies side by side, so that their overlap is not left to chance."""

import asyncio
import time
from collections.abc import Sequence

from resume_conformance.harness.sweep.process import Process

# A racer that is idle for this long is taken to wait for a lock that the other one holds.
_BLOCKED_AFTER = 0.5
_BETWEEN_LOOKS = 0.01


class Race:
    """With a `server`, the racers are its clients, and the server's requests are held."""

    def __init__(self, racers: Sequence[Process], server: Process | None, limit: float) -> None:
        self._racers, self._server, self._limit = racers, server, limit
        self._held: Process | None = None
        self._meetings = 0
        self._given_up = False

    async def meet(self, caller: Process) -> None:
        """Hold a request or a write until the other racer has one too, has ended or is blocked."""
        meeting, began = self._meetings, time.monotonic()
        others = [racer for racer in self._racers if racer is not caller]
        watched = [*others, self._server] if self._server else others
        if self._held is None or (self._held is caller and not self._server):
            self._held = caller
            while meeting == self._meetings and caller.running and not self._given_up:
                idle = [process.idle_for() for process in watched if process.running]
                too_long = time.monotonic() - began > self._limit
                self._given_up = too_long or min(idle, default=1e9) > _BLOCKED_AFTER
                await asyncio.sleep(0 if self._given_up else _BETWEEN_LOOKS)
        if meeting == self._meetings:
            self._held, self._meetings = None, meeting + 1
