"""Whether runs can go side by side, and when the next one may begin."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from resume_conformance.harness.sweep.run import Run
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop

# Runs that only wait hold no core, but each holds its memory.
_RUNS_PER_CORE, _MOST_RUNS = 5, 32


def why_one_at_a_time(first: Run, second: Run) -> str:
    """What these two clean runs may share, if anything."""
    options, files = first.options, second.writes.files.elsewhere
    shared = sorted(
        path for path in files if path in first.writes.files.elsewhere or second.id in path
    )
    own_database = options.store == "auto" or not first.writes.databases & second.writes.databases
    reasons = {
        "its server has a fixed port": options.app_port,
        "without the guard, what it shares cannot be seen": not (
            options.guard and kernel_can_stop()
        ),
        "it may keep state at an address in `allow`": options.allow,
        "its runs share an upstream": any("://" in route.upstream for route in options.route),
        "its runs share a database": options.store and not own_database,
        "its runs listen at the same address": first.connections.own & second.connections.own,
        "it writes files outside RESUME_STATE_DIR": shared,
    }
    return next((reason for reason, applies in reasons.items() if applies), "")


class Slots:
    """With a number of `workers`, so many runs are under way at once. With none, one is at work on
    each core."""

    def __init__(self, workers: int) -> None:
        affinity = getattr(os, "sched_getaffinity", None)
        self._cores = workers or (len(affinity(0)) if affinity else os.cpu_count() or 1)
        self.most = workers or min(self._cores * _RUNS_PER_CORE, _MOST_RUNS)
        self._runs: list[Run] = []
        self._turn, self._freed = asyncio.Lock(), asyncio.Event()

    @asynccontextmanager
    async def taken_by(self, run: Run) -> AsyncIterator[None]:
        async with self._turn:
            while len(self._runs) >= self.most or not self._has_a_core(self._runs):
                self._freed.clear()
                waiting = asyncio.ensure_future(self._freed.wait())
                try:
                    await asyncio.wait([waiting], timeout=0.08)
                finally:
                    waiting.cancel()
            self._runs.append(run)
        try:
            yield
        finally:
            self._runs.remove(run)
            self._freed.set()

    def _has_a_core(self, runs: Sequence[Run]) -> bool:
        return len(runs) < self._cores or sum(not run.is_idle() for run in runs) < self._cores
