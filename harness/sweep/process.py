"""One start, recovery or reply of a user's program, with every process that it starts."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias

from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import OutputFlood, TrialError
from resume_conformance.harness.processes.idle import asleep_for_good
from resume_conformance.harness.processes.output import FLOOD_MESSAGE, Echo
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker.messages import Blocked, CallSite, Exited, Job, Message

Status: TypeAlias = Literal["running", "finished", "failed", "hung", "killed"]

_BETWEEN_LOOKS = 0.25


class Process:
    """`on_end` is called once, when it and all of its descendants are dead."""

    def __init__(
        self,
        name: str,
        template: Template,
        job: Job,
        on_blocked: Callable[["Process", Blocked], None],
        on_end: Callable[["Process"], None],
        echo: Echo | None,
    ) -> None:
        self.name = name
        self.status: Status = "running"
        self.error = ""
        self.problem: Exception | None = None
        self.left_behind = 0
        self.sites: dict[int, str] = {}
        self.ended = asyncio.Event()
        self._on_blocked, self._on_end = on_blocked, on_end
        self._counters: dict[str, bytes] | None = None
        self._last_ran = time.monotonic()
        fresh = bool(template.threads)
        self.child = Child(
            template, job, self._on_message, self._on_exit, echo=echo, fresh=fresh, tree=True
        )

    @property
    def running(self) -> bool:
        return self.status == "running"

    async def wait(self, deadline: float) -> None:
        stuck = 0
        try:
            async with asyncio.timeout(deadline):
                while self.running:
                    await self.child.exit(_BETWEEN_LOOKS)
                    stuck = stuck + 1 if self.running and asleep_for_good(self.child.pid) else 0
                    # Once is not enough: it may have just ended, and its report be still unread.
                    if stuck == 2:
                        self.end("hung", "every thread waits, and nothing is left to wake one")
        except TimeoutError:
            self.end("hung", f"it was still running after {deadline:g} s")

    def asleep_for(self) -> float:
        """For how long none of its threads has run, as far as earlier calls of this saw."""
        if (counters := self.child.sleeping()) is None or counters != self._counters:
            self._counters, self._last_ran = counters, time.monotonic()
        return time.monotonic() - self._last_ran

    def owns(self, socket: str) -> bool:
        for pid in self.child.members():
            for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
                with suppress(OSError):
                    if str(descriptor.readlink()) == socket:
                        return True
        return False

    def end(self, status: Status, error: str = "") -> None:
        if not self.running:
            return
        self.status, self.error = status, error
        if not self.child.gone:
            self.left_behind = len(self.child.members()) - 1
            self.child.stop()
        self.ended.set()
        self._on_end(self)

    def _on_message(self, message: Message) -> None:
        match message:
            case CallSite(client_port=port):
                self.sites[port] = message.site or self.sites.get(port, "")
            case Blocked():
                self._on_blocked(self, message)
            case Exited():
                self.end("failed" if message.error else "finished", message.error)

    def _on_exit(self, problem: Exception | None) -> None:
        status = self.child.status
        if isinstance(problem, OutputFlood):
            self.end("hung", f"it {FLOOD_MESSAGE}")
        elif problem or status is None:
            self.problem = problem or TrialError("the template process died.")
            self.end("failed", "it could not be run")
        else:
            how = f"signal {-status}" if status < 0 else f"exit status {status}"
            self.end("failed" if status else "finished", how if status else "")


def socket_at(port: int, service_port: int) -> str:
    """The name by which /proc knows the client's end of a connection to the service."""
    with suppress(OSError):
        for table in ("tcp", "tcp6"):
            for row in map(str.split, Path(f"/proc/net/{table}").read_text().splitlines()):
                if row[1].endswith(f":{port:04X}") and row[2].endswith(f":{service_port:04X}"):
                    return f"socket:[{row[9]}]"
    return ""
