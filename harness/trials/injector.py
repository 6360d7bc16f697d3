"""Fires the faults that strike a step or a store write."""

import asyncio
import signal
from collections import deque
from collections.abc import Collection, Sequence
from typing import Any

from resume_conformance.harness.processes.child import Message
from resume_conformance.harness.trials.handle import WorkerHandle
from resume_conformance.harness.trials.hooks import Hooks, until
from resume_conformance.harness.trials.pool import WorkerPool
from resume_conformance.scenarios.faults import SIGNALS, WRITE_KILLS, Fault, FaultKind

_KILL_POINTS: dict[FaultKind, str] = {
    "kill-on-entry": "on entering {}",
    "kill-request-lost": "during {}'s call, which was not applied",
    "kill-during-call": "during {}'s call",
    "kill-after-call": "after {}'s call",
    "lagging-store": "after {}'s call with the store lagging",
}


class Schedule:
    """The faults that have yet to fire, by their index in the scenario."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        self.pending = dict(enumerate(faults))

    def find(self, kinds: Collection[FaultKind], at: str = "", round_: int = 0) -> Fault | None:
        wanted = (f for f in self.pending.values() if f.kind in kinds)
        return next((f for f in wanted if not at or (f.at, f.round) == (at, round_)), None)

    def fire(self, fault: Fault, cause: str) -> dict[str, Any]:
        """Returns the detail for the event that records it. `cause` completes "after ..."."""
        index = next(index for index, pending in self.pending.items() if pending is fault)
        del self.pending[index]
        return {"fault": index, "kind": fault.kind, "cause": cause}


class Injector(Hooks):
    """`interruptions` collects the fired faults that call for a recovery."""

    def __init__(self, pool: WorkerPool, schedule: Schedule) -> None:
        self.interruptions: list[Fault] = []
        self.rivals: list[WorkerHandle] = []
        self._pool, self._schedule = pool, schedule
        self.watches_writes = bool(schedule.find((*WRITE_KILLS, "write-error", "lagging-store")))
        self._writes_begun = self._writes_ended = 0
        self._lagging: WorkerHandle | None = None
        self._lagging_writes: deque[asyncio.Future[None]] = deque()
        self._lag_crash: Message | None = None

    async def at_entry(self, worker: WorkerHandle, place: Message) -> Message:
        if not self._lagging and (lag := self._schedule.find(["lagging-store"])):
            self._lagging = worker
            worker.attend(self._lag(worker, lag))
        step = place["step"]
        fault = self._due(place, "kill-on-entry", "exception", "invalid-state", *SIGNALS)
        if fault is None:
            return {}
        if fault.kind == "invalid-state":
            cause = f"{step} returned a value of the wrong type"
            self._interrupt(worker, fault, place, f"{step} will return a list for a text", cause)
            return {"invalid": True}
        if fault.kind == "exception":
            quiet = await worker.quiet()
            cause = f"an exception in {step}"
            self._interrupt(worker, fault, place, f"{step} raises", cause, quiet=quiet)
            return {"raise": True}
        if fault.kind in SIGNALS:
            await self._signal(worker, fault, place)
        else:
            await self._kill(worker, fault, place)
        return {}

    async def at_request(self, worker: WorkerHandle, place: Message) -> None:
        if fault := self._due(place, "kill-request-lost"):
            await self._kill(worker, fault, place)

    async def at_response(self, worker: WorkerHandle, place: Message) -> None:
        if fault := self._due(place, "kill-during-call"):
            await self._kill(worker, fault, place)
        elif fault := self._due(place, "slow-call"):
            await self._recover_beside(worker, fault, place)

    async def at_return(self, worker: WorkerHandle, place: Message) -> None:
        if fault := self._due(place, "kill-after-call"):
            await self._kill(worker, fault, place)
        elif worker is self._lagging and self._due(place, "lagging-store"):
            self._lag_crash = place
            await asyncio.Event().wait()

    async def before_write(self, worker: WorkerHandle) -> Message:
        self._writes_begun += 1
        if worker is self._lagging:
            self._lagging_writes.append(turn := asyncio.get_running_loop().create_future())
            await turn
        self._kill_at_write(worker, "kill-before-write", self._writes_begun)
        fault = self._schedule.find(["write-error"])
        if fault and (fault.at, fault.round) in self._pool.returned:
            cause = f"a failed store write after {fault.at}"
            self._interrupt(worker, fault, None, "a store write raises", cause)
            return {"raise": True}
        return {}

    async def after_write(self, worker: WorkerHandle) -> None:
        self._writes_ended += 1
        self._kill_at_write(worker, "kill-after-write", self._writes_ended)

    def _due(self, place: Message, *kinds: FaultKind) -> Fault | None:
        return self._schedule.find(kinds, place["step"], place["round"])

    def _interrupt(
        self,
        worker: WorkerHandle,
        fault: Fault,
        place: Message | None,
        text: str,
        cause: str,
        **more: Any,
    ) -> None:
        where = (place["step"], place["round"]) if place else ()
        detail = self._schedule.fire(fault, cause) | more
        self._pool.record("fault", text, worker.name, *where, **detail)
        self.interruptions.append(fault)

    async def _kill(self, worker: WorkerHandle, fault: Fault, place: Message) -> None:
        self._strike(worker, fault, place, await worker.quiet())

    def _strike(self, worker: WorkerHandle, fault: Fault, place: Message, settled: bool) -> None:
        if worker.child.gone:
            return
        when = _KILL_POINTS[fault.kind].format(place["step"])
        detail = self._schedule.fire(fault, f"a crash {when}")
        self.interruptions.append(fault)
        self._pool.kill(worker, when, place, settled=settled, quiet=settled, **detail)

    def _kill_at_write(self, worker: WorkerHandle, kind: FaultKind, number: int) -> None:
        due = (f for f in self._schedule.pending.values() if (f.kind, f.count) == (kind, number))
        if not worker.child.gone and (fault := next(due, None)):
            when = f"{kind.split('-')[1]} store write {number}"
            detail = self._schedule.fire(fault, f"a crash {when}")
            self.interruptions.append(fault)
            # Every entry so far was settled, so the steps before the last entry are on record.
            self._pool.kill(worker, when, settled=worker is not self._lagging, **detail)

    async def _signal(self, worker: WorkerHandle, fault: Fault, place: Message) -> None:
        """The step is let go once the worker has reacted, since it may be waiting for the step."""
        settled = await worker.quiet()
        name, step = fault.kind.upper(), place["step"]
        text = f"{name} on entering {step}"
        detail = self._schedule.fire(fault, text) | {"settled": settled, "quiet": settled}
        self._pool.record("kill", text, worker.name, step, place["round"], **detail)
        self.interruptions.append(fault)
        worker.signalled = True
        worker.child.signal(signal.Signals[name])
        await asyncio.sleep(0.01)
        await worker.quiet()

    async def _recover_beside(self, worker: WorkerHandle, fault: Fault, place: Message) -> None:
        step = place["step"]
        detail = self._schedule.fire(fault, f"a second recovery began during {step}'s slow call")
        self._pool.record(
            "fault", "the response is held", worker.name, step, place["round"], **detail
        )
        rival = self._pool.launch("recover", "recovers the live run", {"method": "recover"})
        self.rivals.append(rival)
        await until(lambda: rival.done or rival.blocked())

    async def _lag(self, worker: WorkerHandle, fault: Fault) -> None:
        """Let the oldest write through only when the run can get no further without it."""
        self.settles_entries = False
        try:
            while not worker.done and not worker.blocked(self._pool.settings.deadline):
                settled = await worker.quiet()
                if self._lag_crash:
                    self._strike(worker, fault, self._lag_crash, settled=False)
                elif settled and self._lagging_writes:
                    self._lagging_writes.popleft().set_result(None)
                await asyncio.sleep(0)
        finally:
            self.settles_entries = True
            self._lagging = self._lag_crash = None
            while self._lagging_writes:
                if not (turn := self._lagging_writes.popleft()).done():
                    turn.set_result(None)
