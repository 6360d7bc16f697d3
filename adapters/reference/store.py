"""The reference engine's store: checkpoints and answers in one SQLite file."""

import fcntl
import pickle
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from resume_conformance.adapters.api import Run
from resume_conformance.adapters.damage import Damage

_SCHEMA = """
CREATE TABLE IF NOT EXISTS checkpoints (id INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS answers (
    branch TEXT, prompt TEXT, answer TEXT NOT NULL, PRIMARY KEY (branch, prompt));
"""


class Refused(Exception):
    """The engine will not go on, and says why."""


class Store:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._path = run.store / "engine.db"

    @contextmanager
    def transaction(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        if not create and not self._path.exists():
            raise Refused("no such run")
        with closing(sqlite3.connect(self._path, timeout=60)) as connection, connection:
            # Enough for a killed process, which is the fault under test, though not for lost power.
            connection.execute("PRAGMA synchronous = OFF")
            if create:
                connection.executescript(_SCHEMA)
            yield connection

    def has_run(self) -> bool:
        try:
            self.read()
        except Refused:
            return False
        return True

    def append(self, document: dict[str, Any]) -> None:
        with self._run.writing("checkpoint"), self.transaction(create=True) as connection:
            connection.execute(
                "INSERT INTO checkpoints (body) VALUES (?)", [pickle.dumps(document)]
            )

    def read(self, number: int | None = None) -> tuple[int, bytes]:
        """That checkpoint, or the newest."""
        with self.transaction() as connection:
            row = connection.execute(
                "SELECT id, body FROM checkpoints WHERE id = coalesce(?, id) ORDER BY id DESC",
                [number],
            ).fetchone()
        if row is None:
            raise Refused("no such run")
        return row[0], row[1]

    def damage(self, damage: Damage, state: str) -> bool:
        """`state` is the field that a stateless checkpoint lacks."""
        number, body = self.read()
        kept = {k: v for k, v in pickle.loads(body).items() if k != state and damage != "empty"}
        body = body[: len(body) // 2] if damage == "cut" else pickle.dumps(kept)
        with self.transaction() as connection:
            connection.execute("UPDATE checkpoints SET body = ? WHERE id = ?", [body, number])
        return True

    def answers(self, branch: str) -> dict[str, str]:
        with self.transaction() as connection:
            query = "SELECT prompt, answer FROM answers WHERE branch = ?"
            return dict(connection.execute(query, [branch]).fetchall())

    def claim(self, branch: str, prompt: str, answer: str) -> bool:
        """One statement both checks and claims, so only one caller can win."""
        with self._run.writing("answer"), self.transaction() as connection:
            insert = "INSERT OR IGNORE INTO answers VALUES (?, ?, ?)"
            return connection.execute(insert, [branch, prompt, answer]).rowcount == 1


@contextmanager
def local_lock() -> Iterator[None]:
    """For the controls: a lock in the folder for temporary files, which containers do not share."""
    with Path(gettempdir(), "control.lock").open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
