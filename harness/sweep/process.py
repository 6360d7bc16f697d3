"""One command or function of a user's program, with every process that it starts."""

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal, Protocol, TypeAlias

from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import OutputFlood, TrialError
from resume_conformance.harness.processes.idle import asleep_for_good, has_no_work, time_spent
from resume_conformance.harness.processes.output import FLOOD_MESSAGE, Echo
from resume_conformance.harness.processes.stopped_calls import Listener, StoppedCall
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker.messages import (
    Blocked,
    CallSite,
    Exited,
    Job,
    Message,
    Stops,
)

Status: TypeAlias = Literal["running", "finished", "failed", "hung", "killed"]

_BETWEEN_LOOKS = 0.25
# A server's timers, or a driver that polls a socket, use far less than this between two looks.
_IDLE_NANOSECONDS = 15_000_000


class Watcher(Protocol):
    def on_blocked(self, process: "Process", address: str, site: str) -> None: ...
    def on_call(self, process: "Process", call: StoppedCall) -> None: ...
    def on_exit(self, process: "Process") -> None:
        """Its main process has exited. Its children may go on."""

    def on_end(self, process: "Process") -> None:
        """It has its last status."""


class Process:
    """It is `running` until `end`, which comes later than its exit if it has children at work."""

    def __init__(
        self,
        name: str,
        part: str,
        template: Template,
        job: Job,
        watcher: Watcher,
        echo: Echo | None,
    ) -> None:
        self.name, self.part = name, part
        self.status: Status = "running"
        self.error = ""
        self.problem: Exception | None = None
        self.left_behind = 0
        self.cut_off = False
        self.sites: dict[int, str] = {}
        self.ended = asyncio.Event()
        self._watcher = watcher
        self._exited: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._listener: Listener | None = None
        self._idle_since = self._last_look = 0.0
        self._spent, self._was_awake = 0, False
        fresh = bool(template.threads)
        self.child = Child(
            template, job, self._on_message, self._on_death, echo=echo, fresh=fresh, tree=True
        )

    @property
    def running(self) -> bool:
        return self.status == "running"

    async def exit(self, deadline: float | None) -> None:
        """Wait until its main process has exited, or it has ended."""
        stuck = 0
        try:
            async with asyncio.timeout(deadline):
                while not (await asyncio.wait([self._exited], timeout=_BETWEEN_LOOKS))[0]:
                    stuck = stuck + 1 if asleep_for_good(self.child.pid) else 0
                    # Once is not enough: it may have just ended, and its report be still unread.
                    if stuck == 2:
                        self.end("hung", "every thread waits, and nothing is left to wake one")
        except TimeoutError:
            self.end("hung", f"it was still running after {deadline:g} s")

    def children_at_work(self) -> bool:
        return self.running and not all(map(has_no_work, self.child.members()[1:]))

    def idle_for(self) -> float:
        """For how long it has hardly run, as far as an unbroken series of calls of this saw."""
        now, awake = time.monotonic(), not self.child.asleep()
        spent = sum(map(time_spent, self.child.members()))
        busy = abs(spent - self._spent) > _IDLE_NANOSECONDS or (awake and self._was_awake)
        if busy or now - self._last_look > _BETWEEN_LOOKS:
            self._idle_since, self._spent = now, spent
        self._last_look, self._was_awake = now, awake
        return now - self._idle_since

    def owns(self, socket: str) -> bool:
        for pid in self.child.members():
            for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
                with suppress(OSError):
                    if str(descriptor.readlink()) == socket:
                        return True
        return False

    def end(self, status: Status, error: str = "", keep_children: bool = False) -> None:
        """Kill what is left of it. Children that are kept are killed by a later call."""
        if not (self.child.gone or keep_children):
            self.left_behind = len(self.child.members()) - 1
            self.child.stop()
        if self._listener:
            self._listener.close()
        if self.running:
            self.status, self.error = status, error
            self._note_exit()
            self.ended.set()
            self._watcher.on_end(self)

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
                descriptor = self.child.descriptors.pop()
                self._listener = Listener(
                    descriptor, lambda call: self._watcher.on_call(self, call)
                )
            case Exited():
                self.child.output.drain()
                self.error = message.error
                self._note_exit()
                self._watcher.on_exit(self)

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


def socket_at(port: int) -> str:
    """The name by which /proc knows the client's end of a connection, given its port."""
    with suppress(OSError):
        for table in ("tcp", "tcp6"):
            for row in map(str.split, Path(f"/proc/net/{table}").read_text().splitlines()):
                if row[1].endswith(f":{port:04X}") and row[9] != "0":
                    return f"socket:[{row[9]}]"
    return ""
