"""Fires the faults that strike a step or a store write."""

import asyncio
import signal
from collections import Counter, deque
from collections.abc import Collection, Sequence
from typing import TypeVar

from resume_conformance.harness.trials.handle import Place, WorkerHandle
from resume_conformance.harness.trials.hooks import Hooks, until
from resume_conformance.harness.trials.pool import WorkerPool
from resume_conformance.harness.worker.messages import Operation, Proceed
from resume_conformance.reports.history import Disturbed, Faulted, Killed, Spawned
from resume_conformance.scenarios.faults import (
    ENDINGS,
    EXCEPTIONS,
    KINDS,
    LAGS,
    SIGNALS,
    STOPS,
    WRITE_KILLS,
    Fault,
)

D = TypeVar("D", bound=Disturbed)
# OpenAI's and Anthropic's clients try a request three times.
_OUTAGE_REQUESTS = 3
_TURNS_TO_ANSWER = 20


class Schedule:
    """The faults that have yet to fire, by their index in the scenario."""

    def __init__(self, faults: Sequence[Fault]) -> None:
        self.pending = dict(enumerate(faults))

    def find(self, kinds: Collection[str], at: str = "", round_: int = 0) -> Fault | None:
        wanted = (f for f in self.pending.values() if f.kind in kinds)
        return next((f for f in wanted if not at or (f.at, f.round) == (at, round_)), None)

    def fire(self, fault: Fault, event: D) -> D:
        """Take the fault off the schedule, and name it in the event that will record it."""
        event.fault = next(index for index, pending in self.pending.items() if pending is fault)
        del self.pending[event.fault]
        event.kind, event.cause = fault.kind, fault.words
        event.trigger = KINDS[fault.kind].trigger
        event.text = event.text or fault.words.replace("a crash", "SIGKILL")
        return event


class Injector(Hooks):
    """`interruptions` collects the fired faults that call for a recovery."""

    def __init__(self, pool: WorkerPool, schedule: Schedule) -> None:
        self.interruptions: list[Fault] = []
        self.rivals: list[WorkerHandle] = []
        self._pool, self._schedule = pool, schedule
        self.watches_writes = any("write-faults" in f.needs for f in schedule.pending.values())
        pool.run.hold_routers = bool(schedule.find(["router-error"]))
        pool.run.slow_store = bool(schedule.find(["slow-store"]))
        self.settles_entries = not schedule.find(["lagging-start"])
        self._writes_begun = self._writes_ended = 0
        self._lagging: WorkerHandle | None = None
        self._lagging_writes: deque[asyncio.Future[None]] = deque()
        self._lag_crash: Place | None = None
        self._outage: Counter[WorkerHandle] = Counter()

    async def at_entry(self, worker: WorkerHandle, place: Place) -> Proceed | None:
        if not self._lagging and (lag := self._schedule.find(LAGS)):
            self._lagging = worker
            worker.attend(self._lag(worker, lag))
        if self._outage[worker]:
            self._outage[worker] -= 1
            return Proceed(ending=ENDINGS["model-outage"])
        fault = self._due(place, "kill-on-entry", "invalid-state", *EXCEPTIONS, *SIGNALS)
        if fault is None:
            return None
        if fault.kind == "invalid-state":
            text = f"{place.step} will return a list for a text"
            self._interrupt(fault, Faulted(**worker.at(place), text=text))
            return Proceed(invalid=True)
        if fault.kind == "model-outage":
            self._outage[worker] = _OUTAGE_REQUESTS - 1
        if fault.kind in EXCEPTIONS:
            text = f"{place.step} raises" if fault.kind == "exception" else ""
            self._interrupt(
                fault, Faulted(**worker.at(place), text=text, quiet=await worker.quiet())
            )
            return Proceed(fail=fault.kind not in ENDINGS, ending=ENDINGS.get(fault.kind, ""))
        await (self._signal if fault.kind in SIGNALS else self._kill)(worker, fault, place)
        return None

    async def at_router(self, worker: WorkerHandle, place: Place) -> Proceed | None:
        if self._due(place, "router-error"):
            await worker.settled()
        # A framework may ask for each route at once, and only one of them gets the fault.
        if not (fault := self._due(place, "router-error")):
            return None
        self._interrupt(fault, Faulted(**worker.at(place)))
        return Proceed(fail=True)

    async def at_request(self, worker: WorkerHandle, place: Place) -> None:
        if fault := self._due(place, "kill-request-lost"):
            await self._kill(worker, fault, place)

    async def at_response(self, worker: WorkerHandle, place: Place) -> None:
        if fault := self._due(place, "kill-during-call", "kill-then-message"):
            await self._kill(worker, fault, place)
        elif fault := self._due(place, *STOPS):
            await self._signal(worker, fault, place)
        elif fault := self._due(place, "slow-call"):
            await self._recover_beside(worker, fault, place)

    async def at_return(self, worker: WorkerHandle, place: Place) -> None:
        if fault := self._due(place, "kill-after-call"):
            await self._kill(worker, fault, place)
        elif worker is self._lagging and self._due(place, *LAGS):
            self._lag_crash = place
            await asyncio.Event().wait()

    async def before_write(self, worker: WorkerHandle) -> Proceed | None:
        self._writes_begun += 1
        if not self._lagging and (lag := self._schedule.find(["slow-store", "lagging-start"])):
            if lag.kind == "slow-store":
                slow = Faulted(process=worker.name, text="the store's writes begin to lag")
                self._pool.ledger.add(self._schedule.fire(lag, slow))
                self._pool.run.slow_store = False  # Only this worker's store is slow.
            self._lagging = worker
            worker.attend(self._lag(worker, lag))
        if worker is self._lagging:
            self._lagging_writes.append(turn := asyncio.get_running_loop().create_future())
            await turn
        self._kill_at_write(worker, WRITE_KILLS[0], self._writes_begun)
        fault = self._schedule.find(["write-error"])
        if fault and (fault.at, fault.round) in self._pool.ledger.returned:
            self._interrupt(fault, Faulted(process=worker.name, text="a store write raises"))
            return Proceed(fail=True)
        return None

    async def after_write(self, worker: WorkerHandle) -> None:
        self._writes_ended += 1
        self._kill_at_write(worker, WRITE_KILLS[1], self._writes_ended)

    def _due(self, place: Place, *kinds: str) -> Fault | None:
        return self._schedule.find(kinds, place.step, place.round)

    def _interrupt(self, fault: Fault, event: Disturbed) -> None:
        self._pool.ledger.add(self._schedule.fire(fault, event))
        self.interruptions.append(fault)

    async def _kill(self, worker: WorkerHandle, fault: Fault, place: Place) -> None:
        quiet = await worker.quiet()
        self._strike(worker, fault, Killed(**worker.at(place), settled=quiet, quiet=quiet))

    def _strike(self, worker: WorkerHandle, fault: Fault, event: Killed) -> None:
        if not worker.child.gone:
            self.interruptions.append(fault)
            self._pool.kill(worker, self._schedule.fire(fault, event))

    def _kill_at_write(self, worker: WorkerHandle, kind: str, number: int) -> None:
        due = (f for f in self._schedule.pending.values() if (f.kind, f.count) == (kind, number))
        if fault := next(due, None):
            # Every entry so far was settled, so the steps before the last entry are on record.
            settled = worker is not self._lagging
            self._strike(worker, fault, Killed(process=worker.name, settled=settled))

    async def _signal(self, worker: WorkerHandle, fault: Fault, place: Place) -> None:
        """The step is let go once the worker has reacted, since it may be waiting for the step."""
        quiet = await worker.quiet()
        self._interrupt(fault, Killed(**worker.at(place), settled=quiet, quiet=quiet))
        worker.signalled = True
        worker.child.signal(signal.Signals[(SIGNALS | STOPS)[fault.kind]])
        await asyncio.sleep(0.01)
        await worker.quiet()

    async def _recover_beside(self, worker: WorkerHandle, fault: Fault, place: Place) -> None:
        held = Faulted(**worker.at(place), text="the response is held")
        self._pool.ledger.add(self._schedule.fire(fault, held))
        spawn = Spawned(role="recover", text="recovers the live run")
        self.rivals.append(rival := self._pool.launch(spawn, Operation("recover")))
        await until(lambda: rival.done or rival.blocked())

    async def _not_waiting_for_model(self, worker: WorkerHandle) -> bool:
        """An agent also sleeps while its request is on its way to the model, which this very loop
        plays. If it still has not moved after the loop has had time to answer, it is not that."""
        if not self._pool.service.plays_model:
            return True
        before = worker.child.sleeping()
        for _ in range(_TURNS_TO_ANSWER):
            await asyncio.sleep(0.0005)
        return worker.child.sleeping() == before

    async def _lag(self, worker: WorkerHandle, fault: Fault) -> None:
        """Let the oldest write through only when the run can get no further without it."""
        self.settles_entries = False
        try:
            while not worker.done and not worker.blocked(self._pool.settings.deadline):
                settled = await worker.quiet() and await self._not_waiting_for_model(worker)
                if place := self._lag_crash:
                    kill = Killed(**worker.at(place), settled=False, quiet=False)
                    self._strike(worker, fault, kill)
                elif settled and self._lagging_writes:
                    self._lagging_writes.popleft().set_result(None)
                await asyncio.sleep(0)
        finally:
            self.settles_entries = True
            self._lagging = self._lag_crash = None
            while self._lagging_writes:
                if not (turn := self._lagging_writes.popleft()).done():
                    turn.set_result(None)
