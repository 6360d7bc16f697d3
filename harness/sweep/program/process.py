"""One command or function of a user's program, with every process that it starts."""

import asyncio
import os
import re
import signal
import time
from contextlib import suppress
from typing import Literal, Protocol, TypeAlias

from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import OutputFlood, TrialError
from resume_conformance.harness.processes.idle import (
    CAN_SEE_THREADS,
    asleep_for_good,
    has_no_work,
    is_dead,
    sleeping_threads,
    time_spent,
)
from resume_conformance.harness.processes.output import FLOOD_MESSAGE, Echo
from resume_conformance.harness.processes.stopped_calls import Listener, StoppedCall
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker.messages import (
    Blocked,
    CallSite,
    Exited,
    Message,
    ProgramJob,
    Stops,
)

Status: TypeAlias = Literal["running", "finished", "failed", "hung", "killed"]

_BETWEEN_LOOKS = 0.25
# A server's timers, or a driver that polls a socket, use far less than this between two looks.
_IDLE_NANOSECONDS = 15_000_000
# The line of a traceback that names the exception, in Python and in Node.
_RAISED = re.compile(
    r"^Traceback \(most recent call last\):\n(?: .*\n)+([A-Za-z_][\w.]{0,99})(?=:|$)"
    r"|^(\w{0,60}(?:Error|Exception))\b.*\n(?:.*\n){0,5}?    at ",
    re.MULTILINE,
)


class Watcher(Protocol):
    def on_blocked(self, process: "Process", address: str, site: str) -> None: ...
    def on_system_call(self, process: "Process", call: StoppedCall) -> None: ...
    def on_end(self, process: "Process") -> None:
        """It has its last status."""


class Process:
    """It is `running` until `end`, which comes later than its exit if it has children at work.

    `lane` picks one of two templates, so that it shares no hash seed with the process before it.
    `forks` are the warm starts that run its Python programs."""

    def __init__(
        self,
        name: str,
        part: str,
        lane: int,
        template: Template,
        job: ProgramJob,
        cold: bool,
        watcher: Watcher,
        echo: Echo | None,
    ) -> None:
        self.name, self.part, self.lane, self.job, self.cold = name, part, lane, job, cold
        self.status: Status = "running"
        self.error = ""
        self.problem: Exception | None = None
        self.left_behind = 0
        self.cut_off = self.terminated = False
        self.sites: dict[int, str] = {}
        self.forks: list[Child] = []
        self.ended = asyncio.Event()
        self._watcher = watcher
        self._exited: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._listeners: list[Listener] = []
        self._idle_since, self._spent, self._was_awake = time.monotonic(), 0, False
        self._is_function = job.entry.endswith(":function")
        fresh = bool(template.threads) or (cold and self._is_function)
        self.child = Child(
            template, job, self._on_message, self._on_death, echo=echo, fresh=fresh, tree=True
        )

    @property
    def running(self) -> bool:
        return self.status == "running"

    @property
    def has_exited(self) -> bool:
        return self._exited.done() and not self.children_at_work()

    @property
    def raised(self) -> str:
        """The type of the last exception in its output."""
        names = _RAISED.findall(self.child.output.tail) if self.status == "failed" else []
        return "".join(names[-1]) if names else ""

    def members(self) -> list[int]:
        return [pid for child in self._children() for pid in child.members()]

    def listen(self, child: Child) -> None:
        """Take over the system calls at which this worker has had itself stopped."""
        descriptor = child.descriptors.pop()
        self._listeners.append(
            Listener(descriptor, lambda call: self._watcher.on_system_call(self, call))
        )

    async def exit(self, deadline: float | None) -> None:
        """Wait until its main process has exited, or it has ended."""
        stuck = 0
        try:
            async with asyncio.timeout(deadline):
                while not (await asyncio.wait([self._exited], timeout=_BETWEEN_LOOKS))[0]:
                    stuck = (
                        stuck + 1 if self._is_function and asleep_for_good(self.child.pid) else 0
                    )
                    # Once is not enough: it may have just ended, and its report be still unread.
                    if stuck == 2:
                        self.end("hung", "every thread waits, and nothing is left to wake one")
        except TimeoutError:
            self.end("hung", f"it was still running after {deadline:g} s")

    async def settle(self, limit: float) -> bool:
        """Wait until no thread has run for a moment. False if that moment never came."""
        return all(await asyncio.gather(*(c.settle(lambda: True, limit) for c in self._children())))

    def children_at_work(self) -> bool:
        descendants = (pid for child in self._children() for pid in child.members()[1:])
        return self.running and not all(map(has_no_work, descendants))

    def idle_for(self, held: bool = False) -> float:
        """For how long it has hardly run. A thread that is `held` at a system call looks as if it
        waited for the disk, which is otherwise work."""
        now, members, states = time.monotonic(), self.members(), b"SD" if held else b"S"
        awake = any(sleeping_threads(pid, states) is None and not is_dead(pid) for pid in members)
        spent = sum(map(time_spent, members))
        if abs(spent - self._spent) > _IDLE_NANOSECONDS or (awake and self._was_awake):
            self._idle_since, self._spent = now, spent
        self._was_awake = awake and CAN_SEE_THREADS
        return now - self._idle_since

    def terminate(self) -> None:
        """SIGTERM to each process, as a service manager sends it. Our own workers are spared, and
        a warm start gets it through the process that stands in for it."""
        self.terminated = True
        pids = self.child.members()[0 if self._is_function else 1 :]
        for pid in pids + [pid for fork in self._children()[1:] for pid in fork.members()[2:]]:
            with suppress(OSError):
                os.kill(pid, signal.SIGTERM)

    def end(self, status: Status, error: str = "", keep_children: bool = False) -> None:
        """Kill what is left of it. Children that are kept are killed by a later call."""
        if not keep_children:
            self.left_behind = max(self.left_behind, len(self.members()) - len(self._children()))
            for child in self._children():
                child.stop()
            for listener in self._listeners:
                listener.close()
        if self.running:
            self.status, self.error = ("killed", "") if self.terminated else (status, error)
            self._note_exit()
            self.ended.set()
            self._watcher.on_end(self)

    def _children(self) -> list[Child]:
        return [child for child in (self.child, *self.forks) if not child.gone]

    def _note_exit(self) -> None:
        if not self._exited.done():
            self._exited.set_result(None)

    def _on_message(self, message: Message) -> None:
        match message:
            case CallSite(client_port=port):
                self.sites[port] = message.site or self.sites.get(port, "")
            case Blocked():
                self._watcher.on_blocked(self, message.address, message.site)
            case Stops():
                self.listen(self.child)
            case Exited():
                self.child.output.drain()
                self.error = message.error
                self._note_exit()

    def _on_death(self, problem: Exception | None) -> None:
        status = self.child.status
        if isinstance(problem, OutputFlood):
            self.end("hung", f"it {FLOOD_MESSAGE}")
        elif problem or status is None:
            self.problem = problem or TrialError("the template process died.")
            self.end("failed", "it could not be run")
        else:
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            self.end("failed" if status else "finished", how if status else "")
