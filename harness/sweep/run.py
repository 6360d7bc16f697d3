"""One run of a program: its processes, its service, and the fault of one point."""

import asyncio
import secrets
import shutil

from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.mock.content import compact
from resume_conformance.harness.mock.request import ISSUED_ID
from resume_conformance.harness.mock.service import Decision, Request, Service
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.recording.redact import Hider
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.process import Process, socket_at
from resume_conformance.harness.sweep.program import Program
from resume_conformance.harness.sweep.race import Race
from resume_conformance.harness.worker.messages import Blocked
from resume_conformance.reports.history import (
    Applied,
    Ended,
    Faulted,
    Killed,
    Planned,
    Reported,
    Requested,
    Spawned,
)

MAX_REQUESTS = 2000
SETTLE_LIMIT = 3.0
_LINES_SHOWN, _LONGEST_LINE = 20, 300


class Run:
    """It records what happens, and judges nothing."""

    def __init__(
        self, program: Program, template: Template, hider: Hider, point: Point, calls: Calls | None
    ) -> None:
        self.point = point
        self.shapes: dict[int, dict[str, str]] = {}
        self._recorder = Recorder(program.echo)
        self._plan = self._recorder.add(
            Planned(text=point.summary, point=point.id, role=point.fault)
        )
        self._events: dict[Request, Requested] = {}
        self._struck: Request | None = None
        self._kill: Killed | None = None
        self._program, self._template, self._hider, self._calls = program, template, hider, calls
        self._service = Service(self, program.config)
        self.processes: dict[str, Process] = {}
        self._id = f"run{secrets.token_hex(6)}"
        self._state_dir = template.home / self._id
        self._port = 0
        self._like_the_point = 0
        self._race = Race()

    @property
    def trace(self) -> SweepTrace:
        return SweepTrace(self._recorder.events)

    async def play(self) -> None:
        self._state_dir.mkdir()
        self._port = await self._service.start()
        self._service.names |= {
            str(self._state_dir): "{state}",
            self._id: "{run}",
            f"127.0.0.1:{self._port}": "{service}",
        }
        try:
            last = await self._script()
            self._recorder.add(Ended(text=_ending(last), process=last.name, status=last.status))
        finally:
            for process in self.processes.values():
                process.end("killed")
            await self._service.close()
            shutil.rmtree(self._state_dir, ignore_errors=True)

    def output_of(self, process: Process) -> str:
        # The first line of a long output may begin in the middle of a secret.
        tail = process.child.output.tail
        text = tail if len(tail) < 4000 else tail.partition("\n")[2]
        lines = self._hider.output(text).rstrip().splitlines()[-_LINES_SHOWN:]
        return "\n".join(line[:_LONGEST_LINE] for line in lines)

    async def _script(self) -> Process:
        """Returns the process whose outcome the run's user is left with."""
        last = await self._recovered(await self._perform("start"))
        if last.status != "finished" or "reply" not in self._program.parts:
            return last
        if self.point.fault == "race":
            racers = self._race.racers = [
                self._spawn("reply", f"reply {number}") for number in (1, 2)
            ]
            await asyncio.gather(*map(self._wait, racers))
            order = ["hung", "finished", "failed"]
            return min(racers, key=lambda racer: order.index(racer.status))
        last = await self._recovered(reply := await self._perform("reply"))
        # A second answer shows whether what is missing after a kill was the answer itself.
        in_doubt = reply.status == "killed" and self._lacks_effects()
        if last.status == "finished" and (self.point.fault == "duplicate" or in_doubt):
            again = await self._perform("reply", "reply again")
            return again if again.status == "hung" else last
        return last

    async def _recovered(self, process: Process) -> Process:
        if process.status != "killed":
            return process
        if self._kill and not self._kill.settled:
            # What it had just sent is still to be read, and must not pass for the recovery's.
            await asyncio.sleep(0.05)
        return await self._perform("recover")

    def _lacks_effects(self) -> bool:
        assert self._calls
        made = self._calls.assign(self.trace.effects)
        return any(len(made[c]) < len(c.requests) for c in self._calls.all if c.kind == "effect")

    async def _perform(self, part: str, name: str = "") -> Process:
        await self._wait(process := self._spawn(part, name or part))
        return process

    def _spawn(self, part: str, name: str) -> Process:
        self._recorder.add(Spawned(text=self._program.shown[part], process=name, role=part))
        job = self._program.job(part, self._port, self._state_dir, self._id)
        echo = self._program.echo
        shown = (lambda line: echo(f"{name} | {self._hider.output(line)}")) if echo else None
        process = Process(name, self._template, job, self._on_blocked, self._on_end, shown)
        self.processes[name] = process
        return process

    async def _wait(self, process: Process) -> None:
        await process.wait(self._program.deadline)
        if process.problem:
            raise TrialError(f"{process.name} could not be run.\n{self.output_of(process)}")

    def _on_end(self, process: Process) -> None:
        if process.status != "killed":
            outcome = Reported(text=_ending(process), process=process.name, status=process.status)
            outcome.error, outcome.left_behind = process.error, process.left_behind
            outcome.output = "" if process.status == "finished" else self.output_of(process)
            self._recorder.add(outcome)

    def _on_blocked(self, process: Process, message: Blocked) -> None:
        address = self._hider.output(message.address)
        text = f"a connection to {address} is blocked"
        self._recorder.add(
            Faulted(text=text, process=process.name, address=address, site=message.site)
        )

    async def on_request(self, request: Request) -> Decision:
        caller = self._caller(request)
        if len(self._events) >= MAX_REQUESTS:
            caller.end("hung", f"it made more than {MAX_REQUESTS} requests, and was stopped")
            return "drop"
        event = self._receive(request, caller)
        if self._is_the_point(request, event):
            self._struck, self._plan.struck = request, event.seq
            return await self._strike(caller, event) if self.point.fault == "before" else "proceed"
        if caller.running and self._retries_the_point(request):
            await caller.ended.wait()
            return "drop"
        await self._race.keep_abreast(caller)
        return "proceed"

    async def on_response(self, request: Request) -> Decision:
        event = self._events[request]
        caller = self.processes[event.process]
        event.repeats = self._events[request.repeats].seq if request.repeats else 0
        if request.applied:
            what = "is applied" if request.kind == "effect" else "is applied, and may be repeated"
            effect = Applied(text=f"{event.step} {what}", process=caller.name, step=event.step)
            event.applied = self._recorder.add(effect).seq
        if request is self._struck:
            return await self._strike(caller, event)
        event.answered = caller.running
        return "proceed"

    def _caller(self, request: Request) -> Process:
        running = [process for process in self.processes.values() if process.running]
        if len(running) > 1:
            socket = socket_at(request.client_port, self._port)
            running = [process for process in running if process.owns(socket)] or running
        return (running or list(self.processes.values()))[-1]

    def _receive(self, request: Request, caller: Process) -> Requested:
        hider, names, fields = self._hider, self._service.names, request.fields
        hider.learn_from(
            [*request.headers.items(), *fields.items()], request.route.key_header, names
        )
        shape = {names.fixed(name): compact(names.fixed(value)) for name, value in fields.items()}
        key = hider.key(request.key)
        about_key = f", key {key}" if key else ", no key" if request.kind == "effect" else ""
        event = self._events[request] = Requested(
            text=request.label + about_key,
            process=caller.name,
            step=request.label,
            key=key,
            site=caller.sites.get(request.client_port, ""),
            treated_as=request.kind,
            fields={name: hider.digest(value) for name, value in fields.items()},
            shape={name: hider.digest(value) for name, value in shape.items()},
            ids=tuple(sorted(map(hider.digest, set(ISSUED_ID.findall(str(fields)))))),
            too_large=request.too_large,
            ignores_keys=request.route.ignores_keys,
        )
        self.shapes[self._recorder.add(event).seq] = shape
        return event

    def _is_the_point(self, request: Request, event: Requested) -> bool:
        if self._struck or not self._calls or self._service.earlier(request):
            return False
        self._like_the_point += self.point.call in self._calls.nearest(event)
        return self._like_the_point > self.point.index

    def _retries_the_point(self, request: Request) -> bool:
        """A client that tires of waiting must not get its answer by asking again."""
        struck = self._struck
        if not struck or self._kill or request.label != struck.label:
            return False
        return request.fields == struck.fields or (request.key != "" and request.key == struck.key)

    async def _strike(self, process: Process, request: Requested) -> Decision:
        """Parallel calls are served meanwhile, so the state at the kill does not depend on the
        order in which they came."""
        limit = min(SETTLE_LIMIT, self._program.deadline / 4)
        settled = await process.child.settle(lambda: True, limit)
        if process.running:
            state = "is applied and not answered" if request.applied else "is not applied"
            text = f"SIGKILL: {request.step} {state}"
            self._kill = self._recorder.add(
                Killed(text=text, process=process.name, settled=settled)
            )
            process.end("killed")
        return "drop"


def _ending(process: Process) -> str:
    return f"{process.status}: {process.error}" if process.error else process.status
