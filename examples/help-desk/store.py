"""The help desk's database. As a command, it exits with 0 once no job is waiting."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

BUG = os.environ.get("BUG", "")
_TABLES = """
CREATE TABLE IF NOT EXISTS tickets (id TEXT PRIMARY KEY, approved DEFAULT 0);
CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY, ticket TEXT, done DEFAULT 0);
"""


def connect() -> closing[sqlite3.Connection]:
    db = sqlite3.connect(Path(os.environ["RESUME_STATE_DIR"], "desk.db"), timeout=30)
    db.executescript(_TABLES)
    return closing(db)


def next_job() -> tuple[int, str] | None:
    with connect() as db:
        return db.execute("SELECT id, ticket FROM jobs WHERE NOT done").fetchone()


if __name__ == "__main__":
    sys.exit(next_job() is not None)
