"""The system database: where it is, a hook around its writes, and damage to a step's record."""

import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, Pool, event

from resume_conformance import AgentRun, Damage, Run

_CHANGES = ("INSERT", "UPDATE", "DELETE")
_OPEN_WRITE = "resume-conformance write"
_DAMAGE: dict[Damage, str] = {
    "cut": "output = substr(output, 1, length(output) / 2)",
    "empty": "output = NULL, function_name = ''",
    "stateless": "output = NULL",
}


def database_url(run: Run | AgentRun) -> str:
    return f"sqlite:///{_path(run)}"


def hook_writes(run: Run | AgentRun) -> None:
    """A write lasts from a transaction's first change until its connection is handed back."""

    @event.listens_for(Engine, "before_cursor_execute", named=True)
    def begin(conn: Connection, statement: str, parameters: object, **_: Any) -> None:
        changes = statement.lstrip().startswith(_CHANGES)
        # Housekeeping runs on timers and names no workflow. Each one's id begins with the run's.
        if changes and _OPEN_WRITE not in conn.info and run.id in str(parameters):
            write = ExitStack()
            write.enter_context(run.writing("transaction"))
            conn.info[_OPEN_WRITE] = write

    @event.listens_for(Pool, "checkin", named=True)
    def end(connection_record: Any, **_: Any) -> None:
        if write := connection_record.info.pop(_OPEN_WRITE, None):
            write.close()


def damage_newest_step(run: Run | AgentRun, damage: Damage) -> bool:
    """A step's checkpoint is a row. Only its `output`, the pickled return value, is the user's."""
    with closing(sqlite3.connect(_path(run))) as database, database:
        change = _DAMAGE[damage]
        columns = database.execute("SELECT name FROM pragma_table_info('operation_outputs')")
        # Older releases have no such column.
        if damage == "empty" and ("serialization",) in columns.fetchall():
            change += ", serialization = NULL"
        damaged = database.execute(
            f"UPDATE operation_outputs SET {change} WHERE rowid = ("
            "SELECT max(rowid) FROM operation_outputs "
            "WHERE output IS NOT NULL AND function_name NOT LIKE 'DBOS.%')"
        )
        return damaged.rowcount > 0


def has_unread_message(run: Run, workflow_id: str, topic: str) -> bool:
    with closing(sqlite3.connect(_path(run))) as database:
        database.row_factory = sqlite3.Row
        query = "SELECT * FROM notifications WHERE destination_uuid = ? AND topic = ?"
        rows = database.execute(query, (workflow_id, topic))
        # Older releases delete a message that is read, and have no such column.
        return any(not dict(row).get("consumed") for row in rows)


def _path(run: Run | AgentRun) -> Path:
    return run.store / "system.sqlite"
