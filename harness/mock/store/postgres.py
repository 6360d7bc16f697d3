"""Follows what a client sends to PostgreSQL, and says which message commits a write."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import suppress

from resume_conformance.harness.mock.store.wire import Connection

_NOISE = re.compile(
    r"'(?:[^']|'')*'|(\$\w*\$).*?\1|--[^\n]*|/\*.*?\*/|\bFOR\s+(NO\s+KEY\s+)?UPDATE\b", re.S | re.I
)
_WRITE = re.compile(
    r"\b(INSERT|UPDATE|DELETE|MERGE|CREATE|ALTER|DROP|TRUNCATE|CALL|DO|REFRESH|GRANT|REVOKE)\b"
)
_TABLE = re.compile(r'\s+(?:INTO\s+|FROM\s+)?(?:ONLY\s+)?([\w."]{1,80})')
_COPY_IN = re.compile(r'COPY\s+(?:BINARY\s+)?([\w."]{1,80})\s*(?:\([^)]*\)\s*)?FROM\s+(STDIN)?')
_PREPARE = re.compile(r'PREPARE\s+"?(\w+)"?\s*(?:\(.*?\)\s*)?AS\s+(.*)', re.S)
_NEW_FUNCTION = re.compile(r'CREATE\s+(?:OR\s+REPLACE\s+)?FUNCTION\s+(?:[\w"]+\.)?"?(\w+)')
_CALLED = re.compile(r'(\w+)"?\s*\(')
# Only a volatile function may write. Those of the server itself have lower ids, and few do.
_MAY_WRITE = b"SELECT upper(proname) FROM pg_catalog.pg_proc WHERE oid > 16383 AND provolatile='v'"
_BUILT_IN = ("NEXTVAL", "SETVAL", "LO_CREATE", "LO_FROM_BYTEA", "LO_PUT", "LO_UNLINK")


class Postgres:
    goodbye = b"X\0\0\0\x04"

    def __init__(self, both: Connection, startup: bytes) -> None:
        self._both, self._startup = both, startup
        words = startup[8:].decode(errors="replace").split("\0")
        self.database = dict(zip(words[::2], words[1::2], strict=False)).get("database", "")
        self._session = Session()

    @staticmethod
    def asks_for_encryption(data: bytes) -> bool:
        return data[4:] in (b"\x04\xd2\x16\x2f", b"\x04\xd2\x16\x30")

    @staticmethod
    def begins(data: bytes) -> bool:
        return data[:1] == b"\0" and data[4:6] == b"\x00\x03"

    async def messages(self) -> AsyncIterator[tuple[bytes, str]]:
        rest = max(0, int.from_bytes(self._startup[:4]) - len(self._startup))
        yield self._startup + await self._both.client.readexactly(rest), ""
        while True:
            message = await _message(self._both.client)
            yield message, self._session.commit_in(message[:1], message[5:])

    async def copy_answers(self) -> None:
        """Between the login and the client's first query, ask which functions may write."""
        both = self._both
        with suppress(OSError, EOFError):
            while (ready := await _message(both.store))[:1] != b"Z":
                both.to_client.write(ready)
            both.to_store.write(b"Q" + (len(_MAY_WRITE) + 5).to_bytes(4) + _MAY_WRITE + b"\0")
            while (row := await _message(both.store))[:1] != b"Z":
                if row[:1] == b"D":
                    self._session.functions.add(row[11:].decode(errors="replace"))
            both.to_client.write(ready)
        await both.copy_answers()


async def _message(reader: asyncio.StreamReader) -> bytes:
    head = await reader.readexactly(5)
    return head + await reader.readexactly(max(0, int.from_bytes(head[1:]) - 4))


class Session:
    """`functions` are those that make a SELECT a write."""

    def __init__(self) -> None:
        self.functions = set(_BUILT_IN)
        self._prepared: dict[str, str] = {}
        self._bound, self._in_transaction = "", False
        # The kind of message that began a COPY whose rows are still to come.
        self._copying = b""
        self._written: list[str] = []

    def commit_in(self, kind: bytes, body: bytes) -> str:
        """What this message of the client's commits, such as "INSERT on ledger"."""
        if kind == b"d":
            return ""
        first, second, *_ = (*body.decode(errors="replace").split("\0", 2), "")
        committed, ends = "", kind in (b"Q", b"S")
        if kind == b"P":
            self._prepared[first.upper()] = second
        elif kind == b"B":
            self._bound = self._prepared.get(second.upper(), "")
        elif kind in (b"Q", b"E"):
            committed = self._run(self._bound if kind == b"E" else first, kind)
        elif kind in (b"c", b"f"):
            # After an Execute, a Sync follows the rows.
            ends, self._copying = self._copying == b"Q", b""
            self._written = self._written if kind == b"c" else []
        if ends and not (committed or self._in_transaction or self._copying):
            return self._take_written()
        return committed

    def _run(self, text: str, kind: bytes) -> str:
        committed, self._copying = "", b""
        for statement in filter(None, map(str.strip, _NOISE.sub(" ", text).upper().split(";"))):
            word, *rest = statement.replace("(", " (").split()
            if word in ("BEGIN", "START"):
                self._in_transaction = True
            elif word in ("COMMIT", "END", "ROLLBACK", "ABORT") and "TO" not in rest:
                written, self._in_transaction = self._take_written(), False
                committed = committed or (written if word in ("COMMIT", "END") else "")
            elif prepared := _PREPARE.match(statement):
                self._prepared[prepared[1]] = prepared[2]
            elif word == "EXECUTE" and rest:
                text = _NOISE.sub(" ", self._prepared.get(rest[0].strip('"'), ""))
                self._note(text.upper().strip())
            elif copy := _COPY_IN.match(statement):
                self._written.append(f"COPY on {copy[1].lower()}")
                self._copying = kind if copy[2] else b""
            else:
                self._note(statement)
        return committed

    def _note(self, statement: str) -> None:
        self.functions.update(_NEW_FUNCTION.findall(statement))
        if write := (_WRITE.search if statement.startswith("WITH") else _WRITE.match)(statement):
            has_rows = write[1] in ("INSERT", "UPDATE", "DELETE", "MERGE")
            table = _TABLE.match(statement, write.end()) if has_rows else None
            self._written.append(f"{write[1]} on {table[1].lower()}" if table else write[1])
        elif called := [name for name in _CALLED.findall(statement) if name in self.functions]:
            self._written.append(f"SELECT {called[0].lower()}()")
        elif statement.startswith("SELECT") and "INTO" in statement.split():
            self._written.append("SELECT INTO")

    def _take_written(self) -> str:
        written, self._written = list(dict.fromkeys(self._written)), []
        return ", ".join(written[:3]) + (" and more" if written[3:] else "")
