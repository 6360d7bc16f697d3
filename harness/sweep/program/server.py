"""Keeps a server or a worker up during a run: starts it, and starts it again after each fault."""

import asyncio
import time
from typing import TYPE_CHECKING

from resume_conformance.harness.sweep.program.process import Process
from resume_conformance.harness.sweep.program.services import accepts
from resume_conformance.harness.sweep.schedule import until

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

# A server that does nothing for this long has done what it was asked. One that never rests is
# waited for up to the second figure.
_AT_REST_AFTER, _REST_LIMIT = 0.25, 5.0
_IDLE_WITHOUT_LISTENING = 5.0
_NOT_LISTENING = "it never listened on RESUME_{}_PORT"
_IF_FIXED = " (if its port is fixed, give --app-port)"


class Server:
    """`port` is the name of its port. One that need not listen is up once it rests."""

    def __init__(self, run: "Run", part: str, name: str, port: str, must_listen: bool) -> None:
        self.part, self.port, self.restarts = part, run.ports[port], 0
        self._run, self._name, self._must_listen = run, name, must_listen
        self._not_listening = (
            _NOT_LISTENING.format("APP") + _IF_FIXED
            if part == "serve"
            else _NOT_LISTENING.format(port)
        )
        self.process = self._spawn(None)
        self._is_up = False
        self._supervisor = asyncio.ensure_future(self._supervise())

    async def failure(self) -> Process | None:
        """Wait for a start that is under way. Returns the process that failed, if any."""
        await until(lambda: self._supervisor.done() or self.is_ready)
        return self._supervisor.result() if self._supervisor.done() else None

    @property
    def is_ready(self) -> bool:
        return self._is_up and self.process.running and not self.process.terminated

    def close(self) -> None:
        self._supervisor.cancel()

    def _spawn(self, before: Process | None) -> Process:
        own = {"RESUME_APP_PORT": str(self.port)} if self.part == "serve" else {}
        return self._run.spawn(
            self.part, f"{self._name} again" if before else self._name, "", before, **own
        )

    async def _supervise(self) -> Process:
        """It ends with the process that failed for good."""
        run, faults = self._run, self._run.schedule.fired
        while True:
            serving = run.in_background(run.wait(process := self.process))
            await self._listening(process)
            if self.restarts and self.part == "serve" and (failed := await run.recover(process)):
                return failed
            self._is_up = True
            await serving
            if run.schedule.fired == faults or process.status == "hung":
                return process
            self.restarts, self._is_up = self.restarts + 1, False
            await run.before_a_successor()
            faults, self.process = run.schedule.fired, self._spawn(process)

    async def _listening(self, process: Process) -> None:
        began, deadline = time.monotonic(), self._run.options.deadline
        idle_limit = (
            max(_IDLE_WITHOUT_LISTENING, deadline / 12) if self._must_listen else _AT_REST_AFTER
        )
        while process.running and not await accepts("127.0.0.1", self.port):
            waited = time.monotonic() - began
            if (
                waited > (deadline if self._must_listen else deadline / 4)
                or process.idle_for() > idle_limit
            ):
                return process.end("hung", self._not_listening) if self._must_listen else None
            await asyncio.sleep(0.03)
        return None


async def at_rest(run: "Run", were_asked: bool) -> Process | None:
    """Wait for what the servers do in the background. Returns the process that failed, if any.

    A quick client may cost a server too little to show, and yet leave it work to do. So if they
    `were_asked` since they last rested, they are given their time anew."""
    began, restarts = time.monotonic(), -1
    while run.servers:
        for server in run.servers:
            if failed := await server.failure():
                return failed
        if restarts != (restarts := sum(server.restarts for server in run.servers)):
            began = time.monotonic()
        waited, quiet = time.monotonic() - began, run.schedule.quiet_for()
        idle = [server.process.idle_for() * server.is_ready for server in run.servers]
        # While a request is held, they are waited for longer, since a kill may be coming.
        limit = _REST_LIMIT if quiet else run.options.deadline
        if min(*idle, quiet, waited if were_asked else quiet) >= _AT_REST_AFTER or waited > limit:
            break
        await asyncio.sleep(0.05)
    return None
