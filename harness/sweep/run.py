"""One run of a program: its processes, its service, and the fault of one point."""

import asyncio
import secrets
import shutil
from typing import Any

from resume_conformance.harness.mock.service import Request, Service
from resume_conformance.harness.processes.child import Message
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.sweep.calls import Calls
from resume_conformance.harness.sweep.hiding import Hider
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.process import SETTLE_LIMIT, Process, socket_at
from resume_conformance.harness.sweep.program import Program
from resume_conformance.harness.sweep.race import Race
from resume_conformance.reports.history import EventKind

MAX_REQUESTS = 2000
_LINES_SHOWN, _LONGEST_LINE = 20, 300


class Run:
    """After `play`, its attributes are the record that is judged."""

    def __init__(
        self, program: Program, template: Template, hider: Hider, point: Point, calls: Calls | None
    ) -> None:
        self.point = point
        self.recorder = Recorder(program.echo)
        self.requests: list[Request] = []
        self.processes: dict[str, Process] = {}
        self.struck: Request | None = None
        self.killed_at = 0
        self.settled = True
        self.blocked: list[int] = []
        self._program, self._template, self._hider, self._calls = program, template, hider, calls
        self._service = Service(program.config, hider, self._serve)
        self._id = f"run{secrets.token_hex(6)}"
        self._state_dir = template.home / self._id
        self._port = 0
        self._like_the_point = 0
        self._race = Race()

    @property
    def effects(self) -> list[Request]:
        return [r for r in self.requests if r.applied and r.kind == "effect"]

    async def play(self) -> None:
        self._record("plan", self.point.summary)
        self._state_dir.mkdir()
        self._port = await self._service.server.start()
        self._service.names = {
            str(self._state_dir): "{state}",
            self._id: "{run}",
            f"127.0.0.1:{self._port}": "{service}",
        }
        try:
            last = await self._script()
            self._record("end", _ending(last), last.name, status=last.status)
        finally:
            for process in self.processes.values():
                process.end("killed")
            await self._service.server.close()
            shutil.rmtree(self._state_dir, ignore_errors=True)

    def output_of(self, process: Process) -> str:
        # The first line of a long output may begin in the middle of a secret.
        text = process.output if len(process.output) < 4000 else process.output.partition("\n")[2]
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
        if not self.settled:
            # What it had just sent is still to be read, and must not pass for the recovery's.
            await asyncio.sleep(0.05)
        return await self._perform("recover")

    def _lacks_effects(self) -> bool:
        assert self._calls
        made = self._calls.assign(self.effects)
        return any(len(made[c]) < len(c.requests) for c in self._calls.all if c.kind == "effect")

    async def _perform(self, part: str, name: str = "") -> Process:
        await self._wait(process := self._spawn(part, name or part))
        return process

    def _spawn(self, part: str, name: str) -> Process:
        self._record("spawn", self._program.shown[part], name)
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
            output = {} if process.status == "finished" else {"output": self.output_of(process)}
            text, status = _ending(process), process.status
            process.ended_at = self._record("outcome", text, process.name, status=status, **output)

    def _on_blocked(self, process: Process, message: Message) -> None:
        address = self._hider.output(message["address"])
        text, site = f"a connection to {address} is blocked", message["site"]
        self.blocked.append(self._record("fault", text, process.name, address=address, site=site))

    async def _serve(self, request: Request) -> None:
        caller = self._caller(request)
        if len(self.requests) >= MAX_REQUESTS:
            caller.end("hung", f"it made more than {MAX_REQUESTS} requests, and was stopped")
            return
        self._receive(request, caller)
        if self._is_the_point(request):
            self.struck = request
            if self.point.fault == "after":
                self._apply(request)
            await self._kill(caller, request)
        elif caller.running and self._retries_the_point(request):
            await caller.ended.wait()
        else:
            await self._race.keep_abreast(caller)
            self._apply(request)
            request.answered = caller.running

    def _caller(self, request: Request) -> Process:
        running = [process for process in self.processes.values() if process.running]
        if len(running) > 1:
            socket = socket_at(request.client_port, self._port)
            running = [process for process in running if process.owns(socket)] or running
        return (running or list(self.processes.values()))[-1]

    def _receive(self, request: Request, caller: Process) -> None:
        request.process, request.site = caller.name, caller.sites.get(request.client_port, "")
        text, detail = request.label, {"site": request.site} if request.site else {}
        if request.key:
            detail["key"] = self._hider.key(request.key)
            text += f", key {detail['key']}"
        elif request.kind == "effect":
            text += ", no key"
        request.arrived = self._record("request", text, caller.name, request.label, **detail)
        self.requests.append(request)

    def _apply(self, request: Request) -> None:
        if self._service.apply(request):
            what = "is applied" if request.kind == "effect" else "is applied, and may be repeated"
            text, label = f"{request.label} {what}", request.label
            request.applied = self._record("effect", text, request.process, label)

    def _is_the_point(self, request: Request) -> bool:
        if self.struck or not self._calls or self._service.earlier(request):
            return False
        self._like_the_point += self.point.call in self._calls.nearest(request)
        return self._like_the_point > self.point.index

    def _retries_the_point(self, request: Request) -> bool:
        """A client that tires of waiting must not get its answer by asking again."""
        struck = self.struck
        if not struck or self.killed_at or request.label != struck.label:
            return False
        return request.fields == struck.fields or (request.key != "" and request.key == struck.key)

    async def _kill(self, process: Process, request: Request) -> None:
        """Parallel calls are served meanwhile, so the state at the kill does not depend on the
        order in which they came."""
        self.settled = await process.settle(min(SETTLE_LIMIT, self._program.deadline / 4))
        if process.running:
            state = "is applied and not answered" if request.applied else "is not applied"
            text = f"SIGKILL: {request.label} {state}"
            self.killed_at = self._record("kill", text, process.name, settled=self.settled)
            process.end("killed")

    def _record(
        self, kind: EventKind, text: str, process: str = "", step: str = "", /, **detail: Any
    ) -> int:
        return self.recorder.add(kind, text, process, step, **detail).seq


def _ending(process: Process) -> str:
    return f"{process.status}: {process.error}" if process.error else process.status
