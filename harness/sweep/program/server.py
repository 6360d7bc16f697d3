"""Keeps the user's server up during a run: starts it, and starts it again after each fault."""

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
_NOT_LISTENING = "it never listened on RESUME_APP_PORT (if its port is fixed, give --app-port)"


class Server:
    """`restarts` counts the times that it has been started again."""

    def __init__(self, run: "Run") -> None:
        self.restarts = 0
        self._run = run
        self._ready: Process | None = None
        self._processes_at_last_rest = 0
        self._supervisor = asyncio.ensure_future(self._supervise())

    async def failure(self) -> Process | None:
        """Wait for a start that is under way. Returns the process that failed, if any."""
        await until(lambda: self._supervisor.done() or self._is_ready())
        return self._supervisor.result() if self._supervisor.done() else None

    async def at_rest(self) -> Process | None:
        """Wait for what the server does in the background, and then as `failure`."""
        run, began = self._run, dict[Process, float]()
        # A quick client may cost the server too little to show, and yet leave it work to do.
        clients = sum(run.program.is_client(process.part) for process in run.processes)
        asked, self._processes_at_last_rest = clients > self._processes_at_last_rest, clients
        while not (failed := await self.failure()) and (server := run.server):
            waited = time.monotonic() - began.setdefault(server, time.monotonic())
            quiet = run.schedule.quiet_for()
            # While a request of its is held, it is waited for longer, since a kill may be coming.
            limit = _REST_LIMIT if quiet else run.options.deadline
            if min(server.idle_for(), quiet, waited if asked else quiet) >= _AT_REST_AFTER:
                break
            if waited > limit:
                break
            await asyncio.sleep(0.03)
        return failed

    def close(self) -> None:
        self._supervisor.cancel()

    def _is_ready(self) -> bool:
        return bool(self._ready and self._ready.running and not self._ready.terminated)

    async def _supervise(self) -> Process:
        """It ends with the process that failed for good."""
        run = self._run
        while True:
            faults = run.schedule.fired
            server = run.server = run.spawn("serve", "serve again" if self.restarts else "serve")
            serving = run.in_background(run.wait(server))
            await self._listening(server)
            if self.restarts and server.running and (failed := await run.recover()):
                return failed
            self._ready = server
            await serving
            if run.schedule.fired == faults or server.status == "hung":
                return server
            self.restarts += 1
            await run.schedule.healed()
            await run.calls.service.hang_up()

    async def _listening(self, server: Process) -> None:
        deadline = self._run.options.deadline
        limit, idle_limit = time.monotonic() + deadline, max(_IDLE_WITHOUT_LISTENING, deadline / 12)
        while server.running and not await accepts("127.0.0.1", self._run.ports["APP"]):
            if time.monotonic() > limit or server.idle_for() > idle_limit:
                server.end("hung", _NOT_LISTENING)
            await asyncio.sleep(0.02)
