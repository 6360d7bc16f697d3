"""One run of a program: its processes, its observers, and the record of what they do."""

import asyncio
import os
import secrets
import struct
import time
from collections import Counter
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, TypeVar

from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.mock.config import loopback_address
from resume_conformance.harness.mock.store.proxy import StoreProxy
from resume_conformance.harness.processes import sockets
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.stopped_calls import StoppedCall
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.sweep import printed
from resume_conformance.harness.sweep.observe.calls import CallObserver
from resume_conformance.harness.sweep.observe.connections import ConnectionObserver
from resume_conformance.harness.sweep.observe.writes import WriteObserver
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.program.jobs import job_for, own_environment
from resume_conformance.harness.sweep.program.parts import TEST_PARTS, Program, keeps_running
from resume_conformance.harness.sweep.program.process import Process, Status
from resume_conformance.harness.sweep.program.server import Server, at_rest
from resume_conformance.harness.sweep.program.starts import LANES, Starts
from resume_conformance.harness.sweep.schedule import Schedule
from resume_conformance.harness.worker.program.syscalls import CONNECTING
from resume_conformance.reports.history import Planned, Reported, Spawned, Stopped

S = TypeVar("S", bound=Stopped)

SETTLE_LIMIT = 3.0
# A command's children are waited for until they have been idle this long, or for the second figure.
_CHILDREN_IDLE, _CHILDREN_LIMIT = 2.0, 10.0


class Stop(Exception):
    """The run can go no further. Its argument is the process that failed."""


class Run:
    """`clean` has the calls by which its point is found. `answers` counts those that have been
    given, and `client` is the command that is being given.

    A fault may change the next processes: they get `changed_variables`, see `host_name`, and start
    `cold`."""

    def __init__(
        self, program: Program, starts: Starts, point: Point, clean: Calls | None, number: int
    ) -> None:
        self.program, self.options, self.starts = program, program.options, starts
        self.point, self.clean, self.number = point, clean, number
        self.id = f"run{secrets.token_hex(6)}"
        self.state_dir, self.own_dir = starts.home / self.id, starts.home / f"{self.id}.own"
        self.warm_socket = self.own_dir / "warm"
        self.environment = own_environment()
        self.ports: dict[str, int] = {}
        self.store_address = loopback_address(self.options.store)
        self.store: StoreProxy | None = None
        self.processes: list[Process] = []
        self.servers: list[Server] = []
        self.client: Process | None = None
        self.answers = 0
        self.changed_variables: dict[str, str] = {}
        self.host_name, self.cold = "", point.cold or self.options.cold
        self.recorder = Recorder(program.echo)
        answers = ("reject",) if point.rejects else tuple(program.replies)
        self.plan = self.recorder.add(Planned(text=point.summary, point=point.id, answers=answers))
        if point.fault:
            self.plan.role, self.plan.judges = point.fault.name, point.fault.judges
        self.schedule = Schedule(self, point.steps)
        self.calls, self.writes = CallObserver(self), WriteObserver(self)
        self.connections = ConnectionObserver(self)
        self._callers: dict[int, Process] = {}
        self._clients = self._commands_at_last_rest = 0
        self._names: Counter[str] = Counter()
        self._tasks: list[asyncio.Task[None]] = []

    def trace(self) -> SweepTrace:
        return SweepTrace(self.recorder.events, self.program.rules)

    @property
    def replicas(self) -> list[Server]:
        return [server for server in self.servers if server.part == "serve"]

    def spawn(
        self,
        part: str,
        name: str = "",
        role: str = "",
        before: Process | None = None,
        **variables: str,
    ) -> Process:
        """`before` is the process whose place it takes."""
        code, echo, name = self.program.parts[part], self.program.echo, name or part
        self._names[name] += 1
        name += f" ({self._names[name]})" if self._names[name] > 1 else ""
        if part not in TEST_PARTS:
            spawned = Spawned(text=code.shown, process=name, role=role or part, round=self.answers)
            self.recorder.add(spawned)
        if self.program.is_client(part):
            # In turn, so that racers get one each, and after a kill the survivor is next.
            replica = self.replicas[self._clients % len(self.replicas)]
            self._clients, variables["RESUME_APP_PORT"] = self._clients + 1, str(replica.port)
        if not self.cold and code.kind == "command" and self.warm_socket.exists():
            variables["RESUME_SWEEP_WARM"] = str(self.warm_socket)
            variables["RESUME_SWEEP_PROCESS"] = str(len(self.processes))
        own = [process for process in self.processes if process.part not in TEST_PARTS]
        earlier = (
            [before] if before else [process for process in own if process.part == part] or own
        )
        lane = (earlier[-1].lane + 1 if earlier else self.number) % LANES
        template = self.starts.templates[lane % len(self.starts.templates)]
        shown = (
            (lambda line: echo(f"{name} | {self.program.redact.output(line)}")) if echo else None
        )
        cold = self.cold and part not in TEST_PARTS
        process = Process(
            name, part, lane, template, job_for(self, part, variables), cold, self, shown
        )
        self.processes.append(process)
        return process

    async def perform(self, part: str, **variables: str) -> Process:
        await self.wait(process := self.spawn(part, "", "", None, **variables))
        return process

    async def wait(self, process: Process) -> None:
        serves = keeps_running(process.part)
        await process.exit(None if serves else self.options.deadline)
        if process.part not in TEST_PARTS and not self.program.is_client(process.part):
            await self.writes.finish()
        if process.terminated:
            await process.ended.wait()
        elif not (
            process.error or serves or process.part in TEST_PARTS or self.options.ignore_children
        ):
            process.cut_off = await self._children_outlast(process)
        status: Status = "failed" if process.error or serves else "finished"
        error = process.error or ("exit status 0" if serves else "")
        # What --setup starts, such as a database, is needed until after --teardown.
        process.end(status, error, keep_children=process.part == "setup")
        if process.problem:
            raise TrialError(f"{process.name} could not be run: {process.problem}")

    async def recover(self, server: Process | None = None) -> Process | None:
        """It is run again if a fault came to it. Returns it if it failed by itself."""
        while "recover" in self.program.parts and (not server or server.running):
            await self.before_a_successor()
            faults = self.schedule.fired
            if (recovery := await self.perform("recover")).status == "finished":
                break
            if self.schedule.fired == faults or recovery.status == "hung":
                return recovery
        return None

    async def again(self, part: str, role: str) -> Process:
        """A command that is given again may be refused, but it may not hang."""
        self.client = again = self.spawn(part, f"{part} again", role)
        await self.wait(again)
        self.stop_at(again if again.status == "hung" else None)
        await self.at_rest()
        return again

    def stop_at(self, failed: Process | None) -> None:
        if failed:
            raise Stop(failed)

    async def at_rest(self) -> None:
        await self.schedule.healed()
        commands = sum(
            not keeps_running(p.part) and p.part not in TEST_PARTS for p in self.processes
        )
        were_asked, self._commands_at_last_rest = commands > self._commands_at_last_rest, commands
        self.stop_at(await at_rest(self, were_asked))

    async def settle(self, process: Process) -> bool:
        return await process.settle(min(SETTLE_LIMIT, self.options.deadline / 4))

    def hang_up_on_the_dead(self) -> None:
        others = any(server.process.running for server in self.servers)
        self.calls.service.hang_up(lambda port: others and bool(sockets.client_at(port)))

    async def before_a_successor(self) -> None:
        self.cold |= self.point.cold_recovery
        await self.schedule.healed()
        # A connection that is waiting to be accepted takes this many turns of the loop to show.
        for _ in range(4):
            await asyncio.sleep(0)
        self.hang_up_on_the_dead()

    def caller(self, client_port: int) -> Process:
        """The process that a connection comes from. A client's call counts as its server's."""
        running = [p for p in self.processes if p.running and not self.program.is_client(p.part)]
        if (known := self._callers.get(client_port)) and known.running:
            return known
        socket = sockets.client_at(client_port) if running[1:] else set()
        for process in (p for p in running if socket and sockets.holder(p.members(), socket)):
            self._callers[client_port] = process
            return process
        own = [process for process in running if process.part not in TEST_PARTS]
        return (own or running or self.processes)[-1]

    def is_idle(self) -> bool:
        running = [process for process in self.processes if process.running]
        return bool(running) and all(process.idle_for(held=True) > 0.06 for process in running)

    def in_background(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.append(task := asyncio.ensure_future(work))
        return task

    def close(self) -> None:
        """Raises the first error of our own in the background."""
        for server in self.servers:
            server.close()
        if self.connections.outside:
            self.connections.outside.close()
        for task in [task for task in self._tasks if not task.cancel() and not task.cancelled()]:
            task.result()

    def ending(self, kind: type[S], process: Process) -> S:
        shows = self.options.report_output and process.status != "finished"
        return kind(
            text=f"{process.status}: {process.error}" if process.error else process.status,
            process=process.name,
            step=process.part,
            round=self.answers,
            status=process.status,
            error=process.error,
            raised=process.raised,
            output=printed.error_of(process, self.program.redact) if shows else "",
        )

    def on_blocked(self, process: Process, address: str, site: str) -> None:
        self.connections.record(process, address, site)

    def on_system_call(self, process: Process, call: StoppedCall) -> None:
        if call.name in CONNECTING:
            self.connections.on_system_call(process, call)
        elif call.name == "uname":
            system, _, *rest = os.uname()
            with suppress(OSError):
                call.write(
                    call.arguments[0],
                    struct.pack("65s" * 6, *map(os.fsencode, (system, self.host_name, *rest, ""))),
                )
            call.answer()
        else:
            self.writes.on_system_call(process, call)

    def on_end(self, process: Process) -> None:
        if process.status != "killed" and process.part not in TEST_PARTS:
            outcome = self.recorder.add(self.ending(Reported, process))
            outcome.left_behind, outcome.cut_off = process.left_behind, process.cut_off

    async def _children_outlast(self, process: Process) -> bool:
        """Let a command's children finish. True if one is still at work when the time is up."""
        began = time.monotonic()
        asks = self.answers == len(self.plan.answers) and "until" in self.program.parts
        limit = self.options.deadline if asks else min(_CHILDREN_LIMIT, self.options.deadline)
        while process.children_at_work() and not process.terminated:
            if asks and (await self.perform("until")).status == "finished":
                return False
            waited = time.monotonic() - began
            if waited > limit or (not asks and min(waited, process.idle_for()) > _CHILDREN_IDLE):
                return True
            await asyncio.sleep(0.1 if asks else 0.01)
        if process.terminated:
            await process.ended.wait()
        return False
