"""Reads the file of a `SqliteSaver`. A saver only ever gets a copy of one thread, in memory."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from langgraph.checkpoint.serde.base import SerializerProtocol
from langgraph.checkpoint.sqlite import SqliteSaver

from resume_conformance import AdapterMistake
from resume_conformance.adapters.langgraph.parked.store import PAGE, STOPPED, Copy, Head

T = TypeVar("T")

_TABLES = ("checkpoints", "writes")
_HEADS = f"""
    SELECT thread_id, type, checkpoint, EXISTS (
        SELECT 1 FROM writes w WHERE w.thread_id = c.thread_id AND w.checkpoint_ns = ''
        AND w.checkpoint_id = c.checkpoint_id AND {STOPPED}
    )
    FROM (
        SELECT thread_id, checkpoint_ns, max(checkpoint_id) AS checkpoint_id FROM checkpoints
        WHERE checkpoint_ns = '' AND thread_id {{}} ? GROUP BY thread_id ORDER BY thread_id LIMIT ?
    ) JOIN checkpoints c USING (thread_id, checkpoint_ns, checkpoint_id) ORDER BY thread_id
"""


class SqliteStore:
    package = "langgraph-checkpoint-sqlite"

    def __init__(self, path: Path) -> None:
        self.description, self._path = str(path), path.expanduser().resolve()
        if not self._path.is_file():
            raise AdapterMistake(f"--store {path} is not a file. Give the saver's SQLite file.")
        query = "SELECT sql FROM sqlite_master WHERE type = 'table' AND name IN (?, ?)"
        self._schema = self._read(lambda source: source.execute(query, _TABLES).fetchall())
        if len(self._schema) != len(_TABLES):
            raise AdapterMistake(
                f"{path} lacks the tables of a SqliteSaver. Give the saver's file."
            )

    def count(self) -> int:
        query = "SELECT count(DISTINCT thread_id) FROM checkpoints WHERE checkpoint_ns = ''"
        return int(self._read(lambda source: source.execute(query).fetchone()[0]))

    def heads(self, after: str | None) -> list[Head]:
        query = _HEADS.format(">=" if after is None else ">")
        rows = self._read(lambda source: source.execute(query, (after or "", PAGE)).fetchall())
        return [
            Head(thread, bool(stopped), partial(_load, kind, data))
            for thread, kind, data, stopped in rows
        ]

    @contextmanager
    def copy_of(self, thread: str) -> Iterator[Copy]:
        with closing(self._read(partial(self._copy, thread))) as copy:
            namespaces = copy.execute("SELECT DISTINCT checkpoint_ns FROM checkpoints").fetchall()
            head = copy.execute(_HEADS.format("="), (thread, 1)).fetchone()
            yield Copy(
                [namespace for (namespace,) in namespaces],
                bool(head and head[3]),
                lambda serde: SqliteSaver(copy, serde=serde),
            )

    def _copy(self, thread: str, source: sqlite3.Connection) -> sqlite3.Connection:
        """It has the store's own tables, so the saver migrates it as it would the store."""
        copy = sqlite3.connect(":memory:", check_same_thread=False)
        for (statement,) in self._schema:
            copy.execute(statement)
        source.execute("BEGIN")
        for table in _TABLES:
            rows = source.execute(f"SELECT * FROM {table} WHERE thread_id = ?", (thread,))
            marks = ", ".join("?" * len(rows.description))
            copy.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
        copy.commit()
        return copy

    def _read(self, read: Callable[[sqlite3.Connection], T]) -> T:
        """Even a read-only connection would leave -wal and -shm files beside a store that nobody
        has open. Such a store is read as immutable, and read again if it changed meanwhile."""
        while True:
            before = self._at_rest()
            address = f"{self._path.as_uri()}?mode=ro{'&immutable=1' if before else ''}"
            try:
                with closing(sqlite3.connect(address, uri=True, timeout=30)) as source:
                    result = read(source)
                if not before or self._at_rest() == before:
                    return result
            except sqlite3.Error as error:
                if self._at_rest() == before:
                    raise AdapterMistake(
                        f"SQLite cannot read {self.description} ({error.sqlite_errorname}). "
                        "Give the file of a SqliteSaver, whole and readable."
                    ) from None

    def _at_rest(self) -> tuple[int, int] | None:
        if any(Path(f"{self._path}-{log}").exists() for log in ("wal", "journal")):
            return None
        status = self._path.stat()
        return status.st_mtime_ns, status.st_size


def _load(kind: str, data: bytes, serde: SerializerProtocol) -> Any:
    return serde.loads_typed((kind, data))
