"""Relays a database's connections, and shows each commit to its hooks."""

import asyncio
from contextlib import suppress
from typing import Literal, Protocol

from resume_conformance.harness.mock.store.postgres import Postgres
from resume_conformance.harness.mock.store.redis import Redis
from resume_conformance.harness.mock.store.wire import Connection, OtherStore, Wire

_COMMIT_LIMIT = 5


class StoreHooks(Protocol):
    async def on_connect(self, client_port: int) -> None: ...

    async def on_commit(self, what: str, client_port: int) -> Literal["proceed", "drop", "after"]:
        """After "after" the commit is made, the program gets no answer, and `on_committed` runs."""

    async def on_committed(self) -> None: ...


class StoreProxy:
    """`databases` has the one that each client asked for, by its port, if it named one."""

    def __init__(self, address: tuple[str, int], hooks: StoreHooks) -> None:
        self.databases: dict[int, str] = {}
        self.is_down = False
        self._address, self._hooks = address, hooks
        self._clients: dict[asyncio.Task[None], asyncio.StreamWriter] = {}
        self._redis_writes: dict[bytes, bool] = {}

    async def start(self) -> int:
        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self._clients[task := asyncio.ensure_future(self._relay(reader, writer))] = writer
            task.add_done_callback(self._clients.pop)

        self._server = await asyncio.start_server(accept, "127.0.0.1", 0)
        port: int = self._server.sockets[0].getsockname()[1]
        return port

    def go_down(self) -> None:
        """Drop every connection, and each new one for as long as `is_down`."""
        self.is_down = True
        for client in self._clients.values():
            client.transport.abort()

    def close(self) -> None:
        self._server.close()
        for task in self._clients:
            task.cancel()

    async def _relay(self, client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        port = (to_client.get_extra_info("peername") or (0, 0))[1]
        try:
            with suppress(OSError, EOFError, ValueError):
                await self._hooks.on_connect(port)
                if not self.is_down:
                    store = await asyncio.open_connection(*self._address)
                    await self._pass(Connection(client, to_client, *store), port)
        finally:
            to_client.close()

    async def _pass(self, both: Connection, port: int) -> None:
        # Some databases speak first, so their answers flow before the protocol is known.
        answers = asyncio.ensure_future(both.copy_answers())
        try:
            wire = await self._wire_of(both)
            if isinstance(wire, Postgres):
                await _cancel(answers)
                answers = asyncio.ensure_future(wire.copy_answers())
                self.databases[port] = wire.database
            async for data, what in wire.messages():
                decision = await self._hooks.on_commit(what, port) if what else "proceed"
                if decision == "drop" or self.is_down:
                    return None
                if decision == "after":
                    await _cancel(answers)
                    both.to_store.write(data + wire.goodbye)
                    with suppress(TimeoutError):
                        async with asyncio.timeout(_COMMIT_LIMIT):
                            while await both.store.read(1 << 16) and wire.goodbye:
                                pass
                    return await self._hooks.on_committed()
                both.to_store.write(data)
                await both.to_store.drain()
        finally:
            answers.cancel()
            both.to_store.close()

    async def _wire_of(self, both: Connection) -> Wire:
        first = await both.client.read(1 << 16)
        while Postgres.asks_for_encryption(first):
            both.to_client.write(b"N")
            first = await both.client.read(1 << 16)
        if Postgres.begins(first):
            return Postgres(both, first)
        if Redis.begins(first):
            return Redis(both, first, self._address, self._redis_writes)
        return OtherStore(both, first)


async def _cancel(task: asyncio.Task[None]) -> None:
    task.cancel()
    await asyncio.wait([task])
