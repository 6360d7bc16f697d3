"""Lines two racing replies up, so that their overlap is not left to chance."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from resume_conformance.harness.mock.service import Decision
from resume_conformance.harness.sweep.program.process import Process
from resume_conformance.harness.sweep.schedule import Site, until

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

# A racer that is idle for this long is taken to wait for a lock that the other one holds.
_BLOCKED_AFTER = 0.3


async def race(run: "Run", site: Site) -> Decision:
    """With a `hold`, the second racer begins once the first is about to make that write. So both
    have looked before either writes, however long each takes to start."""
    part, line = site.what, _StartingLine(run)
    with run.schedule.intercepting(line.at):
        first = run.spawn(part, f"{part} 1", "racer")
        line.racers.append(first)
        running = run.in_background(run.wait(first))
        if run.point.hold:
            await until(lambda: line.reached or running.done())
            await until(lambda: line.reached, _BLOCKED_AFTER if run.servers else 0)
        line.racers.append(second := run.spawn(part, f"{part} 2", "racer"))
        await asyncio.gather(running, run.wait(second))
        await run.at_rest()
    best = min(line.racers, key=lambda racer: ["hung", "finished", "failed"].index(racer.status))
    run.stop_at(None if best.status == "finished" else best)
    return "drop"


class _StartingLine:
    """With a server, the racers are its clients, and what is held is the server's."""

    def __init__(self, run: "Run") -> None:
        self.racers: list[Process] = []
        self.reached = False
        self._run = run
        self._waiting: Site | None = None

    async def at(self, site: Site) -> Decision:
        if site.hold and site.hold == self._run.point.hold and not self.reached:
            self.reached = True
            await self._hold(site, lambda: self._waiting)
        elif site.event and site.event.treated_as == "effect":
            self.reached, other = True, self._waiting
            if other and (self._run.servers or other.process is not site.process):
                self._waiting = None
            else:
                self._waiting = site
                await self._hold(site, lambda: self._waiting is not site)
                self._waiting = None if self._waiting is site else self._waiting
        return "proceed"

    async def _hold(self, site: Site, has_met: Callable[[], object]) -> None:
        """Until the other racer has come to a call, has ended or is blocked."""
        servers, began = [server.process for server in self._run.servers], time.monotonic()

        def is_alone() -> bool:
            others = [racer for racer in self.racers if racer is not site.process]
            idle = [p.idle_for(held=True) for p in (*others, *servers) if p.running]
            waited = [time.monotonic() - began] if servers else []
            return len(self.racers) == 2 and min(idle + waited, default=1e9) > _BLOCKED_AFTER

        limit = self._run.options.deadline / 4
        await until(lambda: has_met() or not site.process.running or is_alone(), limit)
