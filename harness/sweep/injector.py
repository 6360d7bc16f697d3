"""Records a run's requests and writes, and fires the fault of its point at one of them."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.mock.content import compact
from resume_conformance.harness.mock.service import Decision, Request, Service
from resume_conformance.harness.processes.stopped_calls import StoppedCall
from resume_conformance.harness.sweep import clock, requests
from resume_conformance.harness.sweep.file_writes import FileWrites
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.process import Process
from resume_conformance.harness.sweep.program import CHORES
from resume_conformance.harness.sweep.race import Race
from resume_conformance.harness.sweep.run import Run
from resume_conformance.reports.history import Applied, Faulted, Killed, Planned, Requested, Wrote

MAX_REQUESTS = 2000
SETTLE_LIMIT = 3.0


class Injector:
    """`fired` is the event of the fault. `shapes` has the values of each request, by its `seq`."""

    def __init__(self, run: Run, plan: Planned, point: Point, calls: Calls | None) -> None:
        self.service = Service(self, run.options, requests.HidingNames(run.program.redact))
        self.fired: Killed | Faulted | None = None
        self.race: Race | None = None
        self.counts_writes = False
        self.shapes: dict[int, dict[str, str]] = {}
        self._run, self._plan, self._point, self._calls = run, plan, point, calls
        self._events: dict[Request, Requested] = {}
        self._struck: Request | None = None
        self._struck_at = self._last_activity = 0.0
        self._like_the_point = self._writes = self._held = 0
        self._files = FileWrites(run.state_dir)
        # The write after which the process is to be killed, as soon as it is over.
        self._under_way: tuple[Process, str] | None = None
        self._committing: tuple[Process, str] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        run.on_main_exit = self._on_exit

    def quiet_for(self) -> float:
        return 0 if self._held or self._under_way else time.monotonic() - self._last_activity

    async def let_the_clock_move(self) -> None:
        """A real restart takes time, in which a key that is made from the clock changes."""
        if self._struck and (event := self._events[self._struck]).applied:
            period = clock.MINUTE if self._point.waits_a_minute else event.key_period
            await asyncio.sleep(clock.seconds_left(period, self._struck_at))

    def kill(self, process: Process, text: str, settled: bool | None = None) -> None:
        process = self._run.server or process
        if process.running and not self.fired:
            event = Killed(text=f"SIGKILL: {text}", process=process.name, settled=settled)
            self.fired = self._run.recorder.add(event)
            process.end("killed")

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()

    async def on_request(self, request: Request) -> Decision:
        caller = self._run.caller(request.client_port)
        if request.conversation:
            requests.play_model(request, request.conversation, self._run.options)
        if caller.part in CHORES:
            return "proceed"
        if self._kill_after_write():
            return "drop"
        if len(self._events) >= MAX_REQUESTS:
            caller.end("hung", f"it made more than {MAX_REQUESTS} requests, and was stopped")
            return "drop"
        event = self._record(request, caller)
        with self._holding():
            if self._is_the_point(request, event):
                self._struck, self._plan.struck, self._struck_at = request, event.seq, time.time()
                if self._point.fault in ("before", "503", "429"):
                    return await self._strike(caller, event)
            elif caller.running and self._retries_the_point(request):
                await (self._run.server or caller).ended.wait()
                return "drop"
            elif self.race:
                await self.race.meet(caller)
        return "proceed"

    async def on_response(self, request: Request) -> Decision:
        if (event := self._events.get(request)) is None:
            return "proceed"
        caller = next(process for process in self._run.processes if process.name == event.process)
        first = request.repeats and self._events.get(request.repeats)
        event.repeats, event.refusal = first.seq if first else 0, request.refusal
        event.issued = requests.issued_by(request, self._run.program.redact)
        if request.applied:
            what = "is applied" if request.kind == "effect" else "is applied, and may be repeated"
            effect = Applied(text=f"{event.step} {what}", process=caller.name, step=event.step)
            event.applied = self._run.recorder.add(effect).seq
        if request is self._struck:
            with self._holding():
                return await self._strike(caller, event)
        event.answered = caller.running
        return "proceed"

    def on_system_call(self, process: Process, call: StoppedCall) -> None:
        what = "" if call.name == "exit_group" else self._files.begun_by(call)
        if (what or call.name == "exit_group") and self._kill_after_write():
            return
        if not what or not self.counts_writes:
            call.release(True)
            return

        async def write() -> None:
            decision = await self._at_write(process, what)
            call.release(True)
            if decision == "after":
                await process.child.settle(lambda: True, SETTLE_LIMIT)
                self._kill_after_write()

        self._tasks.add(task := asyncio.ensure_future(write()))
        task.add_done_callback(self._tasks.discard)

    async def on_commit(self, verb: str, client_port: int) -> Literal["proceed", "drop", "after"]:
        process = self._run.caller(client_port)
        if process.part in CHORES or not self.counts_writes:
            return "proceed"
        decision = await self._at_write(process, f"commits {verb}")
        if decision == "after":
            # Nothing but the database's answer shows that this write is over.
            self._committing, self._under_way = self._under_way, None
            self._held += 1
        return decision

    def on_committed(self) -> None:
        self._under_way, self._held = self._committing, self._held - 1
        self._kill_after_write()

    async def _at_write(self, process: Process, what: str) -> Literal["proceed", "drop", "after"]:
        point, what = self._point, self._run.program.redact(what.replace(self._run.id, "{run}"))
        self._last_activity = time.monotonic()
        if self.race:
            with self._holding():
                await self.race.meet(process)
        if self.fired or point.fault == "race":
            return "proceed"
        self._writes += 1
        if self._writes == point.write and point.fault == "before":
            self.kill(process, f"before it {what}")
            return "drop"
        self._run.recorder.add(Wrote(text=what, process=process.name, round=self._run.answers))
        if self._writes != point.write:
            return "proceed"
        self._under_way = process, what
        return "after"

    def _on_exit(self, process: Process) -> None:
        if self._under_way and self._under_way[0] is process:
            self._kill_after_write()

    def _kill_after_write(self) -> bool:
        if not (write := self._under_way):
            return False
        self._under_way = None
        self.kill(write[0], f"after it {write[1]}")
        return True

    @contextmanager
    def _holding(self) -> Iterator[None]:
        self._held += 1
        try:
            yield
        finally:
            self._held -= 1
            self._last_activity = time.monotonic()

    def _record(self, request: Request, caller: Process) -> Requested:
        names = self.service.names
        event = self._events[request] = requests.described(request, names, self._run.program.redact)
        event.process, event.round = caller.name, self._run.answers
        event.site = caller.sites.get(request.client_port, "")
        shape = {names.fixed(name): compact(names.fixed(v)) for name, v in request.fields.items()}
        self.shapes[self._run.recorder.add(event).seq] = shape
        return event

    def _is_the_point(self, request: Request, event: Requested) -> bool:
        if self._struck or not (self._calls and self._point.call) or self.service.earlier(request):
            return False
        self._like_the_point += self._point.call in self._calls.nearest(event)
        return self._like_the_point > self._point.index

    def _retries_the_point(self, request: Request) -> bool:
        """A client that tires of waiting for its kill must not get its answer by asking again."""
        struck = self._struck
        if not struck or self.fired or request.label != struck.label:
            return False
        return request.fields == struck.fields or (request.key != "" and request.key == struck.key)

    async def _strike(self, process: Process, event: Requested) -> Decision:
        fault = self._point.fault
        if fault in ("before", "after"):
            # Parallel calls are served meanwhile, so the state at the kill does not depend on the
            # order in which they came.
            limit = min(SETTLE_LIMIT, self._run.options.deadline / 4)
            settled = await (self._run.server or process).child.settle(lambda: True, limit)
            state = "is applied and not answered" if event.applied else "is not applied"
            self.kill(process, f"{event.step} {state}", settled)
            return "drop"
        what = "loses its response" if fault == "lost-response" else f"gets a {fault}"
        faulted = Faulted(text=f"{event.step} {what}", process=process.name, kind=f"{fault}-error")
        self.fired = self._run.recorder.add(faulted)
        if event.applied and event.key_period == 1:
            await self.let_the_clock_move()
        return "drop" if fault == "lost-response" else int(fault)
