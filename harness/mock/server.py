"""The mock service: real HTTP on loopback."""

import logging
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from aiohttp import web

Handler: TypeAlias = Callable[[web.BaseRequest], Awaitable[web.StreamResponse]]

# Clients get killed in the middle of requests here, which aiohttp would log as errors.
_LOG = logging.getLogger(__name__)
_LOG.disabled = True


class LoopbackServer:
    """A handler runs to its end even if its client dies."""

    def __init__(self, handler: Handler) -> None:
        self._handler = handler

    async def start(self) -> int:
        """Returns the port."""
        server = web.Server(self._handler, access_log=None, logger=_LOG)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.01)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        port: int = self._runner.addresses[0][1]
        return port

    async def close(self) -> None:
        await self._runner.cleanup()


class Service:
    """Hands each call, as its key and its JSON body, to the run that its path names."""

    def __init__(self) -> None:
        self.runs: dict[str, Callable[[str, dict[str, object]], Awaitable[None]]] = {}
        self.port = 0
        self._server = LoopbackServer(self._handle)

    async def start(self) -> None:
        self.port = await self._server.start()

    async def close(self) -> None:
        await self._server.close()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        body = await request.json()
        if (on_call := self.runs.get(request.path[1:])) is None:
            return web.Response(status=410)
        await on_call(request.headers["Idempotency-Key"], body)
        return web.json_response({"ok": True})
