"""The processes of one run of a program, and the record of how each began and ended."""

import asyncio
import secrets
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from resume_conformance.harness.mock.routes import loopback_address
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.stopped_calls import StoppedCall
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.sweep.guard import Guard
from resume_conformance.harness.sweep.process import Process, Status, socket_at
from resume_conformance.harness.sweep.program import CHORES, JOBS, Program, own_environment
from resume_conformance.harness.worker.messages import ProgramJob
from resume_conformance.harness.worker.program.syscalls import CONNECTING, WRITING
from resume_conformance.reports.history import Faulted, Reported, Spawned, Stopped

S = TypeVar("S", bound=Stopped)

_LINES_SHOWN, _LONGEST_LINE = 20, 300
# A command's children are waited for until they have been idle this long, or for the second figure.
_CHILDREN_IDLE, _CHILDREN_LIMIT = 2.0, 10.0


class Run:
    """`answers` counts those that have been given, and `is_last` says that no more will come.
    With an `on_write`, the program is stopped at each system call that may write."""

    def __init__(self, program: Program, template: Template, recorder: Recorder) -> None:
        self.program, self.options, self.recorder = program, program.options, recorder
        self.id = f"run{secrets.token_hex(6)}"
        self.state_dir = template.home / self.id
        self.ports: dict[str, int] = {}
        self.store = loopback_address(self.options.store)
        self.processes: list[Process] = []
        self.server: Process | None = None
        self.answers = 0
        self.is_last = False
        self.on_write: Callable[[Process, StoppedCall], None] | None = None
        self.on_main_exit: Callable[[Process], None] = lambda process: None
        self.on_server_end: Callable[[Process], None] = lambda process: None
        self._template = template
        self._names: Counter[str] = Counter()
        self._guard: Guard | None = None

    def spawn(self, part: str, name: str = "", role: str = "", **variables: str) -> Process:
        code, echo, name = self.program.parts[part], self.program.echo, name or part
        self._names[name] += 1
        name += f" ({self._names[name]})" if self._names[name] > 1 else ""
        if part not in CHORES:
            spawned = Spawned(text=code.shown, process=name, role=role or part, round=self.answers)
            self.recorder.add(spawned)
        shown = (
            (lambda line: echo(f"{name} | {self.program.redact.output(line)}")) if echo else None
        )
        process = Process(name, part, self._template, self._job(part, variables), self, shown)
        self.processes.append(process)
        return process

    async def perform(self, part: str, name: str = "", role: str = "", **variables: str) -> Process:
        await self.wait(process := self.spawn(part, name, role, **variables))
        return process

    async def wait(self, process: Process) -> None:
        serves = process.part == "serve"
        await process.exit(None if serves else self.options.deadline)
        if not (process.error or serves or process.part in CHORES or self.options.ignore_children):
            process.cut_off = await self._children_outlast(process)
        status: Status = "failed" if process.error or serves else "finished"
        error = process.error or ("exit status 0" if serves else "")
        # What --setup starts, such as a database, is needed until after --teardown.
        process.end(status, error, keep_children=process.part == "setup")
        if process.problem:
            output = self.output_of(process)
            raise TrialError(f"{process.name} could not be run: {process.problem}\n{output}")

    def caller(self, client_port: int) -> Process:
        """The process that a connection comes from."""
        running = [process for process in self.processes if process.running]
        if len(running) > 1:
            socket = socket_at(client_port)
            for process in (process for process in running if process.owns(socket)):
                return process
            running = [process for process in running if process.part not in CHORES]
        return self.server if self.server in running else (running or self.processes)[-1]

    def ending(self, kind: type[S], process: Process) -> S:
        return kind(
            text=f"{process.status}: {process.error}" if process.error else process.status,
            process=process.name,
            step=process.part if kind is not Reported else "",
            status=process.status,
            error=process.error,
            output="" if process.status == "finished" else self.output_of(process),
        )

    def output_of(self, process: Process) -> str:
        # The first line of a long output may begin in the middle of a secret.
        tail = process.child.output.tail
        text = tail if len(tail) < 4000 else tail.partition("\n")[2]
        lines = self.program.redact.output(text).rstrip().splitlines()[-_LINES_SHOWN:]
        return "\n".join(line[:_LONGEST_LINE] for line in lines)

    def on_blocked(self, process: Process, address: str, site: str) -> None:
        address = self.program.redact.output(address)
        text = f"a connection to {address} is blocked"
        self.recorder.add(Faulted(text=text, process=process.name, address=address, site=site))

    def on_call(self, process: Process, call: StoppedCall) -> None:
        if call.name not in CONNECTING and self.on_write:
            return self.on_write(process, call)
        self._guard = self._guard or Guard(self._allowed(), self.state_dir)
        if address := self._guard.refused_address(call):
            self.on_blocked(process, address, "")
        return call.release(not address)

    def on_exit(self, process: Process) -> None:
        self.on_main_exit(process)

    def on_end(self, process: Process) -> None:
        if process.status != "killed" and process.part not in CHORES:
            outcome = self.recorder.add(self.ending(Reported, process))
            outcome.left_behind, outcome.cut_off = process.left_behind, process.cut_off
        if process is self.server:
            self.on_server_end(process)

    async def _children_outlast(self, process: Process) -> bool:
        """Let a command's children finish. True if one is still at work when the time is up."""
        began = time.monotonic()
        asks = self.is_last and "until" in self.program.parts
        limit = self.options.deadline if asks else min(_CHILDREN_LIMIT, self.options.deadline)
        while process.children_at_work():
            if asks and (await self.perform("until")).status == "finished":
                return False
            if time.monotonic() - began > limit or (
                not asks and process.idle_for() > _CHILDREN_IDLE
            ):
                return True
            await asyncio.sleep(0.1 if asks else 0.01)
        return False

    def _allowed(self) -> list[tuple[str, int]]:
        ours = [("127.0.0.1", port) for port in self.ports.values()]
        return [*self.options.allowed, *ours, *([self.store] if self.store else [])]

    def _job(self, part: str, variables: dict[str, str]) -> ProgramJob:
        code, url = self.program.parts[part], f"http://127.0.0.1:{self.ports['SERVICE']}"
        env = own_environment() | variables
        env |= {"RESUME_SERVICE_URL": url, "RESUME_STATE_DIR": str(self.state_dir)}
        env |= {
            f"RESUME_{name}_PORT": str(p) for name, p in self.ports.items() if name != "SERVICE"
        }
        if self.store and self.options.store == "auto" and part in CHORES:
            # --setup starts the database on its own port, which the program reaches through ours.
            env["RESUME_STORE_PORT"] = str(self.store[1])
        env |= {"RESUME_RUN_ID": self.id}
        env |= {
            name: url + path for name, _, path in (n.partition("=") for n in self.options.url_env)
        }
        # A function is guarded unless that is switched off, and a command only on request.
        wanted = code.kind == "function" if self.options.guard is None else self.options.guard
        guarded = wanted and part not in CHORES
        stops = list(CONNECTING) if guarded and code.kind == "command" else []
        is_client = "serve" in self.program.parts and part not in ("serve", "recover")
        if self.on_write and part not in CHORES and not is_client:
            stops += WRITING
            # Writes through io_uring make no system call that could be stopped.
            env["UV_USE_IO_URING"] = "0"
        allow = self._allowed() if guarded else None
        entry, folder = f"{JOBS}:{code.kind}", str(Path.cwd())
        return ProgramJob(
            entry,
            folder,
            (),
            code.code,
            env,
            self.ports["SERVICE"],
            allow,
            stops,
            part in ("until", "verify"),
        )
