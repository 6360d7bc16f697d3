"""Reads Redis's commands. The server itself says which of them write."""

import asyncio
import re
from collections.abc import AsyncIterator

from resume_conformance.harness.mock.store.wire import WRITING_VERB, Connection

# A script may write, and the server does not flag these.
_SCRIPTS = (b"EVAL", b"EVALSHA", b"FCALL")
_FIRST_LINE = re.compile(rb"\*\d+\r\n|[A-Za-z]+( [ -~]*)?\r?\n")


class Redis:
    """`writes` has what the server has said of each command, and is shared by connections."""

    goodbye = b"QUIT\r\n"

    def __init__(
        self, both: Connection, first: bytes, address: tuple[str, int], writes: dict[bytes, bool]
    ) -> None:
        self._client, self._address, self._writes = both.client, address, writes
        self._unread, self._login = bytearray(first), b""

    @staticmethod
    def begins(data: bytes) -> bool:
        return bool(_FIRST_LINE.match(data))

    async def messages(self) -> AsyncIterator[tuple[bytes, str]]:
        queued: list[str] | None = None
        while True:
            data, name = await self._command()
            self._login += data if name in (b"AUTH", b"HELLO") else b""
            written = [name.decode()] if name.isascii() and await self._is_write(name) else []
            if name == b"MULTI":
                queued = []
            elif name in (b"EXEC", b"DISCARD"):
                written, queued = (queued or []) if name == b"EXEC" else [], None
            elif queued is not None:
                queued, written = queued + written, []
            yield data, ", ".join(list(dict.fromkeys(written))[:3])

    async def _command(self) -> tuple[bytes, bytes]:
        """Its bytes and its name. It is an array of texts, or one line of words."""
        parts = [line := await self._take()]
        if not line.startswith(b"*"):
            return line, b"".join(line.split()[:1]).upper()
        for _ in range(int(line[1:])):
            parts += [size := await self._take(), await self._take(int(size[1:]) + 2)]
        return b"".join(parts), b"".join(parts[2:3]).strip().upper()

    async def _take(self, size: int = 0) -> bytes:
        """So many bytes, or else a line."""
        while not 0 < (end := size or self._unread.find(b"\n") + 1) <= len(self._unread):
            if not (data := await self._client.read(1 << 16)):
                raise EOFError
            self._unread += data
        taken, self._unread[:end] = bytes(self._unread[:end]), b""
        return taken

    async def _is_write(self, name: bytes) -> bool:
        if name not in self._writes and re.fullmatch(rb"[\w.]{1,40}", name):
            reader, writer = await asyncio.open_connection(*self._address)
            try:
                writer.write(self._login + b"COMMAND INFO %s\r\n" % name + self.goodbye)
                answer = await asyncio.wait_for(reader.read(), 2)
            except TimeoutError:
                answer = b""
            finally:
                writer.close()
            # Another store that speaks in lines, or a Redis that forbids the question, cannot say.
            known = b"\r\n" + name.lower() + b"\r\n" in answer.lower()
            flagged = b"+write\r\n" in answer if known else bool(WRITING_VERB.fullmatch(name))
            self._writes[name] = flagged or name in _SCRIPTS
        return self._writes.get(name, False)
