"""One client's connection to a database, as the messages that it sends."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import NamedTuple, Protocol

# Only a known verb is shown, since any other word may be a secret.
WRITING_VERB = re.compile(
    rb"\b(COMMIT|INSERT|UPDATE|DELETE|REPLACE|SET|ADD|INCR|DECR|findAndModify)\b", re.IGNORECASE
)


class Connection(NamedTuple):
    client: asyncio.StreamReader
    to_client: asyncio.StreamWriter
    store: asyncio.StreamReader
    to_store: asyncio.StreamWriter

    async def copy_answers(self) -> None:
        with suppress(OSError):
            while data := await self.store.read(1 << 16):
                self.to_client.write(data)
                await self.to_client.drain()
        self.to_client.close()


class Wire(Protocol):
    """After `goodbye`, the database works through what it was sent and closes the connection."""

    goodbye: bytes

    def messages(self) -> AsyncIterator[tuple[bytes, str]]:
        """Each message, and the write that it commits, if any."""


class OtherStore:
    """A protocol that we cannot read. A message that begins with a known verb is a commit."""

    goodbye = b""

    def __init__(self, both: Connection, first: bytes) -> None:
        self._client, self._first = both.client, first

    async def messages(self) -> AsyncIterator[tuple[bytes, str]]:
        data = self._first
        while data:
            verb = WRITING_VERB.search(data[:64])
            yield data, verb[1].decode().upper() if verb else ""
            data = await self._client.read(1 << 16)
