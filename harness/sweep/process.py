"""One start, recovery or reply of a user's program, with every process that it starts."""

import asyncio
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, TypeAlias

from resume_conformance.harness.processes.child import Child, Message
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.idle import (
    CAN_SEE_THREADS,
    asleep_for_good,
    sleeping_threads,
)
from resume_conformance.harness.processes.output import FLOOD_MESSAGE, Echo
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker.process_tree import family_of, in_proc

Status: TypeAlias = Literal["running", "finished", "failed", "hung", "killed"]

SETTLE_LIMIT = 3.0
# Longer than for an adapter, since nothing tells of a write that waits on another process.
_QUIET = 0.005
_BETWEEN_LOOKS = 0.25


class Process:
    """`on_end` is called once, when it and all of its descendants are dead."""

    def __init__(
        self,
        name: str,
        template: Template,
        job: Message,
        on_blocked: Callable[["Process", Message], None],
        on_end: Callable[["Process"], None],
        echo: Echo | None,
    ) -> None:
        self.name = name
        self.status: Status = "running"
        self.error = ""
        self.problem: Exception | None = None
        self.ended_at = 0
        self.left_behind = 0
        self.sites: dict[int, str] = {}
        self.ended = asyncio.Event()
        self._template, self._on_blocked, self._on_end = template, on_blocked, on_end
        self._counters: list[dict[str, bytes] | None] = []
        self._last_ran = time.monotonic()
        self._elders = in_proc()
        self._child = Child(
            template, job, self._on_message, self._on_exit, echo=echo, fresh=bool(template.threads)
        )

    @property
    def running(self) -> bool:
        return self.status == "running"

    @property
    def output(self) -> str:
        return self._child.output.tail

    async def wait(self, deadline: float) -> None:
        stuck = 0
        try:
            async with asyncio.timeout(deadline):
                while self.running:
                    await self._child.exit(_BETWEEN_LOOKS)
                    stuck = stuck + 1 if self.running and asleep_for_good(self._child.pid) else 0
                    # Once is not enough: it may have just ended, and its report be still unread.
                    if stuck == 2:
                        self.end("hung", "every thread waits, and nothing is left to wake one")
        except TimeoutError:
            self.end("hung", f"it was still running after {deadline:g} s")

    async def settle(self, limit: float) -> bool:
        """Wait until its background work, such as saving a checkpoint, is over."""
        family = self._family()
        self._counters = []

        def quiet() -> bool:
            nonlocal family
            if self._asleep_for(family) < _QUIET:
                return False
            known, family = family, self._family()
            return known == family

        return await self._child.settle(quiet if CAN_SEE_THREADS else lambda: True, limit)

    def asleep_for(self) -> float:
        """For how long none of its threads has run, as far as earlier calls of this saw."""
        return self._asleep_for(self._family())

    def owns(self, socket: str) -> bool:
        for pid in self._family():
            for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
                with suppress(OSError):
                    if str(descriptor.readlink()) == socket:
                        return True
        return False

    def end(self, status: Status, error: str = "") -> None:
        """SIGKILL its process group, and every descendant that has left the group."""
        if not self.running:
            return
        self.status, self.error = status, error
        if not self._child.gone:
            worker, *descendants = self._family()
            self.left_behind = len(descendants)
            with suppress(OSError):
                os.killpg(worker, signal.SIGKILL)
            for pid in descendants:
                with suppress(OSError):
                    os.kill(pid, signal.SIGKILL)
            self._child.stop()
            # The template has adopted them. Until they are reaped, a lock or a pid file of
            # theirs would look held to the recovery.
            for pid in descendants:
                self._template.reap(pid)
        self.ended.set()
        self._on_end(self)

    def _family(self) -> list[int]:
        return family_of(self._child.pid, self._elders)

    def _asleep_for(self, family: list[int]) -> float:
        counters = [sleeping_threads(pid) for pid in family if not _is_dead(pid)]
        if None in counters or counters != self._counters:
            self._counters, self._last_ran = counters, time.monotonic()
            return 0.0
        return time.monotonic() - self._last_ran

    def _on_message(self, message: Message) -> None:
        if message["type"] == "site":
            self.sites[message["client"]] = message["site"] or self.sites.get(message["client"], "")
        elif message["type"] == "blocked":
            self._on_blocked(self, message)
        else:
            self.end("failed" if message["error"] else "finished", message["error"])

    def _on_exit(self, problem: Exception | None) -> None:
        status = self._child.status
        if problem and FLOOD_MESSAGE in str(problem):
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


def _is_dead(pid: int) -> bool:
    try:
        return Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2][1:2] == b"Z"
    except OSError:
        return CAN_SEE_THREADS
