"""Stands between a program and its database on loopback, and shows each commit to a hook."""

import asyncio
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import suppress
from typing import Literal, TypeAlias

# The hook gets what is written and the client's port. If it returns "after", `on_committed` is
# called once the database has answered, and the program does not get that answer.
OnCommit: TypeAlias = Callable[[str, int], Awaitable[Literal["proceed", "drop", "after"]]]

_STARTUP, _ASKS_FOR_ENCRYPTION = b"\x00\x03", (b"\x04\xd2\x16\x2f", b"\x04\xd2\x16\x30")
_NOISE = re.compile(
    r"'(?:[^']|'')*'|--[^\n]*|/\*.*?\*/|\bFOR\s+(NO\s+KEY\s+)?UPDATE\b", re.S | re.I
)
_SQL_WRITE = re.compile(r"\b(INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP|TRUNCATE|CALL|DO|COPY)\b")
_TABLE = re.compile(r'\s+(?:INTO\s+|FROM\s+)?(?:ONLY\s+)?([\w."]{1,80})')
# Of another protocol only a known verb is shown, since any other word may be a secret.
_OTHER_WRITE = re.compile(
    rb"\b(COMMIT|INSERT|UPDATE|DELETE|REPLACE|EXEC|EVAL(?:SHA)?|[HM]?SET(?:NX|EX)?|H?DEL|H?INCR(?:BY)?"
    rb"|DECR(?:BY)?|[LR]PUSH|[LR]POP|[SXZ]ADD|[SZ]REM|XACK|findAndModify)\b",
    re.IGNORECASE,
)


class _Transaction:
    """Follows what a client sends to PostgreSQL, and says which message commits a write."""

    def __init__(self) -> None:
        self._prepared: dict[bytes, str] = {}
        self._bound, self._open = "", False
        self._written: list[str] = []

    def commit_in(self, kind: bytes, body: bytes) -> str:
        first, second, *_ = (*body.split(b"\0", 2), b"")
        if kind == b"P":
            self._prepared[first] = second.decode(errors="replace")
        elif kind == b"B":
            self._bound = self._prepared.get(second, "")
        verb = ""
        if kind in (b"Q", b"E"):
            verb = self._run(self._bound if kind == b"E" else first.decode(errors="replace"))
        if kind in (b"Q", b"S") and not (verb or self._open):
            verb = self._take_written()
        return verb

    def _run(self, text: str) -> str:
        committed = ""
        for statement in filter(str.strip, _NOISE.sub(" ", text).upper().split(";")):
            word, *rest = statement.split()
            if word in ("BEGIN", "START"):
                self._open = True
            elif word in ("COMMIT", "END", "ROLLBACK", "ABORT") and "TO" not in rest:
                written, self._open = self._take_written(), False
                committed = committed or (written if word in ("COMMIT", "END") else "")
            elif write := (_SQL_WRITE.search if word == "WITH" else _SQL_WRITE.match)(
                statement.strip()
            ):
                self._written.append(_described(write))
        return committed

    def _take_written(self) -> str:
        written, self._written = list(dict.fromkeys(self._written)), []
        return ", ".join(written[:3]) + (" and more" if written[3:] else "")


def _described(write: re.Match[str]) -> str:
    """The verb, and the table whose rows it changes: most of a program's commits are INSERTs."""
    has_rows = write[1] in ("INSERT", "UPDATE", "DELETE", "MERGE")
    table = _TABLE.match(write.string, write.end()) if has_rows else None
    return f"{write[1]} on {table[1].lower()}" if table else write[1]


class StoreProxy:
    def __init__(
        self, address: tuple[str, int], on_commit: OnCommit, on_committed: Callable[[], None]
    ) -> None:
        self._address, self._on_commit = address, on_commit
        self._on_committed = on_committed
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self) -> int:
        def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            self._tasks.add(task := asyncio.ensure_future(self._relay(reader, writer)))
            task.add_done_callback(self._tasks.discard)

        self._server = await asyncio.start_server(accept, "127.0.0.1", 0)
        port: int = self._server.sockets[0].getsockname()[1]
        return port

    def close(self) -> None:
        self._server.close()
        for task in self._tasks:
            task.cancel()

    async def _relay(self, client: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
        to_store = answers = None
        try:
            with suppress(OSError, EOFError):
                store, to_store = await asyncio.open_connection(*self._address)
                answers = asyncio.ensure_future(_copy(store, to_client))
                async for data, verb, is_postgres in _messages(client, to_client):
                    port = to_client.get_extra_info("peername")[1]
                    decision = await self._on_commit(verb, port) if verb else "proceed"
                    if decision == "drop":
                        return None
                    if decision == "after":
                        answers.cancel()
                        await asyncio.wait([answers])
                        to_store.write(data)
                        await _committed(store, to_store, is_postgres)
                        return self._on_committed()
                    to_store.write(data)
                    await to_store.drain()
        finally:
            for writer in filter(None, (to_client, to_store)):
                writer.close()
            if answers:
                answers.cancel()


async def _copy(store: asyncio.StreamReader, to_client: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while data := await store.read(1 << 16):
            to_client.write(data)
            await to_client.drain()
    to_client.close()


async def _committed(
    store: asyncio.StreamReader, to_store: asyncio.StreamWriter, is_postgres: bool
) -> None:
    if is_postgres:
        # It works through what it was sent, up to this Terminate, and then closes the connection.
        to_store.write(b"X\0\0\0\x04")
    with suppress(TimeoutError):
        async with asyncio.timeout(5):
            while await store.read(1 << 16) and is_postgres:
                pass


async def _messages(
    client: asyncio.StreamReader, to_client: asyncio.StreamWriter
) -> AsyncIterator[tuple[bytes, str, bool]]:
    """Each message, the verb of any write that it commits, and whether it is PostgreSQL's."""
    data = await client.read(1 << 16)
    while data[4:] in _ASKS_FOR_ENCRYPTION:
        to_client.write(b"N")
        data = await client.read(1 << 16)
    if data[:1] != b"\0" or data[4:6] != _STARTUP:
        while data:
            write = _OTHER_WRITE.search(data[:64])
            yield data, write[1].decode().upper() if write else "", False
            data = await client.read(1 << 16)
        return
    yield data + await client.readexactly(max(0, int.from_bytes(data[:4]) - len(data))), "", True
    transaction = _Transaction()
    while True:
        head = await client.readexactly(5)
        body = await client.readexactly(max(0, int.from_bytes(head[1:]) - 4))
        yield head + body, transaction.commit_in(head[:1], body), True
