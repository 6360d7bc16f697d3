"""Fires the steps of a point's fault, each at its moment."""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from resume_conformance.harness.mock.service import Decision, Request
from resume_conformance.harness.sweep.program.process import Process
from resume_conformance.reports.history import Disturbed, Requested

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

Moment: TypeAlias = Literal[
    "arrived",  # The point's call has arrived, and is not applied.
    "applied",  # It is applied, and not answered.
    "write",  # The point's write is about to be made.
    "written",  # It is over.
    "next commit",  # Any commit to the database is about to be made.
    "next connection",  # The program connects to the database.
    "parked",  # The run waits for the point's answer.
    "answering",  # That answer is due. An action that gives it itself returns "drop".
    "asks again",  # The run waits for the answer after it.
    "ended",  # The run is over.
]


@dataclass(frozen=True)
class Site:
    """Where a run is held. `what` is the call's name, the write, or the part that answers. At a
    place where a racer can be held, `hold` counts those since the last answer."""

    process: Process
    what: str
    request: Request | None = None
    event: Requested | None = None
    hold: int = 0


Action: TypeAlias = Callable[["Run", Site], Awaitable[Decision]]
Interceptor: TypeAlias = Callable[[Site], Awaitable[Decision]]


class Step(NamedTuple):
    moment: Moment
    action: Action


class Schedule:
    """`fired` counts the faults so far, and `aimed` is the request that the next step is for."""

    def __init__(self, run: "Run", steps: Iterable[Step]) -> None:
        self.fired = self.held = 0
        self.aimed: Request | None = None
        self._run, self._pending = run, deque(steps)
        self._alike = 0
        self._interceptors: list[Interceptor] = []
        self._lasting: list[asyncio.Task[None]] = []
        self._last_activity = 0.0

    def expects(self, moment: Moment) -> bool:
        return bool(self._pending) and self._pending[0].moment == moment

    def is_the_call(self, site: Site) -> bool:
        run = self._run
        return bool(run.clean and site.event and run.point.call in run.clean.nearest(site.event))

    def aims_at(self, site: Site, is_repeat: bool) -> bool:
        """First the call at the point's index among its like. After a fault, the next of them."""
        if self.aimed or not (self.expects("arrived") or self.expects("applied")):
            return False
        if not site.process.running or not self.is_the_call(site) or (is_repeat and not self.fired):
            return False
        self._alike += 1
        if self._alike > self._run.point.index and site.event:
            self.aimed, self._run.plan.struck = (
                site.request,
                self._run.plan.struck or site.event.seq,
            )
        return self.aimed is not None

    async def fire(self, moment: Moment, site: Site) -> Decision:
        if not self.expects(moment):
            return "proceed"
        action = self._pending.popleft().action
        if not site.request:
            return await action(self._run, site)
        with self.holding():
            try:
                return await action(self._run, site)
            finally:
                self.aimed = None

    def record(self, fault: Disturbed) -> None:
        fault.trigger = self._run.point.fault.trigger if self._run.point.fault else ""
        self._run.recorder.add(fault)
        self.fired += 1

    async def intercept(self, site: Site) -> Decision:
        """Each call and each write passes here, for the faults that are in force."""
        with self.holding():
            for interceptor in self._interceptors[:]:
                if (decision := await interceptor(site)) != "proceed":
                    return decision
        return "proceed"

    @contextmanager
    def intercepting(self, interceptor: Interceptor) -> Iterator[None]:
        self._interceptors.append(interceptor)
        try:
            yield
        finally:
            self._interceptors.remove(interceptor)

    def last(self, fault: Coroutine[Any, Any, None]) -> None:
        """Keep a fault in force until this returns. No recovery begins before that."""
        self._lasting.append(self._run.in_background(fault))

    async def healed(self) -> None:
        while under_way := [task for task in self._lasting if not task.done()]:
            await asyncio.wait(under_way)

    @contextmanager
    def holding(self) -> Iterator[None]:
        self.held += 1
        try:
            yield
        finally:
            self.held -= 1
            self._last_activity = time.monotonic()

    def quiet_for(self) -> float:
        return 0 if self.held else time.monotonic() - self._last_activity


async def until(condition: Callable[[], object], limit: float = math.inf) -> bool:
    """False if so many seconds pass first."""
    began = time.monotonic()
    while not condition():
        if (waited := time.monotonic() - began) > limit:
            return False
        await asyncio.sleep(min(0.003 + waited / 10, 0.05))
    return True
