"""Keeps the user's server up during a run: starts it, and starts it again after the fault."""

import asyncio
import time
from collections.abc import Awaitable, Callable

from resume_conformance.harness.sweep.injector import Injector
from resume_conformance.harness.sweep.process import Process
from resume_conformance.harness.sweep.run import Run
from resume_conformance.harness.sweep.surroundings import accepts

# A server that does nothing for this long has done what it was asked. One that never rests is
# waited for up to the second figure.
_AT_REST_AFTER, _REST_LIMIT = 0.25, 5.0
_IDLE_WITHOUT_LISTENING = 5.0
_NOT_LISTENING = "it never listened on RESUME_APP_PORT (if its port is fixed, give --app-port)"


class Server:
    """`recover` runs once the server is up again, and returns the process that failed, if any."""

    def __init__(
        self, run: Run, injector: Injector, recover: Callable[[], Awaitable[Process | None]]
    ) -> None:
        self.restarted = False
        self._run, self._injector, self._recover = run, injector, recover
        self._restart: asyncio.Future[Process | None] | None = None
        self._tasks: list[asyncio.Future[None]] = []
        self._processes_at_last_rest = 0
        run.on_server_end = self._on_end

    async def start(self) -> Process:
        """It returns once the server accepts connections, or has ended."""
        run, port = self._run, self._run.ports["APP"]
        server = run.server = run.spawn("serve", "serve again" if self.restarted else "serve")
        self._tasks.append(asyncio.ensure_future(run.wait(server)))
        until = time.monotonic() + run.options.deadline
        patience = max(_IDLE_WITHOUT_LISTENING, run.options.deadline / 12)
        while server.running and not await accepts("127.0.0.1", port):
            if time.monotonic() > until or server.idle_for() > patience:
                server.end("hung", _NOT_LISTENING)
            await asyncio.sleep(0.02)
        return server

    async def failure(self) -> Process | None:
        """Wait for a restart that is under way. Returns the process that failed, if any."""
        if self._restart and (failed := await self._restart):
            return failed
        for task in self._tasks:
            if task.done():
                task.result()
        server = self._run.server
        return None if server and server.running else server

    async def at_rest(self) -> Process | None:
        """Wait for what the server does in the background, and then as `failure`."""
        began: dict[Process, float] = {}
        # A quick client may cost the server too little to show, and yet leave it work to do.
        asked = len(self._run.processes) > self._processes_at_last_rest
        self._processes_at_last_rest = len(self._run.processes)
        while not (failed := await self.failure()) and (server := self._run.server):
            waited = time.monotonic() - began.setdefault(server, time.monotonic())
            quiet = self._injector.quiet_for()
            # While a request of its is held, it is waited for longer, since a kill may be coming.
            limit = _REST_LIMIT if quiet else self._run.options.deadline
            rested = min(server.idle_for(), quiet, waited if asked else quiet)
            if rested >= _AT_REST_AFTER or waited > limit:
                break
            await asyncio.sleep(0.02)
        return failed

    def close(self) -> None:
        self._run.on_server_end = lambda process: None
        for task in filter(None, (*self._tasks, self._restart)):
            task.cancel()

    def _on_end(self, server: Process) -> None:
        if self._injector.fired and not self.restarted and server.status != "hung":
            self.restarted = True
            self._restart = asyncio.ensure_future(self._start_again())

    async def _start_again(self) -> Process | None:
        await self._injector.let_the_clock_move()
        # What it had just sent is still to be read, and must not pass for the new server's.
        await asyncio.sleep(0.02)
        server = await self.start()
        return await self._recover() if server.running else server
