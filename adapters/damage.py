"""The ways in which a checkpoint is damaged."""

import json
import sqlite3
from collections.abc import Callable, Collection
from contextlib import closing
from pathlib import Path
from typing import Any, Literal, TypeAlias

# cut: only its first half is left. empty: it parses, and holds nothing.
# stateless: it parses, and lacks the field that holds the workflow's state.
Damage: TypeAlias = Literal["cut", "empty", "stateless"]


def damaged_json(
    text: str, damage: Damage, *state_path: str | int, fields: Collection[str] = ()
) -> str:
    """A JSON checkpoint with the damage done. `state_path` leads to the workflow's state.

    Where that lies beside the framework's own keys, give its `fields` instead.
    """
    if damage == "cut":
        return text[: len(text) // 2]
    document = json.loads(text)
    if damage == "empty":
        return json.dumps(type(document)())
    if fields:
        return json.dumps({key: value for key, value in document.items() if key not in fields})
    holder = document
    for key in state_path[:-1]:
        holder = holder[key]
    del holder[state_path[-1]]
    return json.dumps(document)


def damage_newest_file(folder: Path, pattern: str, damage: Damage, *state_path: str | int) -> bool:
    """Damage the newest JSON file that fits a glob, at any depth. Return whether there was one."""
    files = sorted(folder.rglob(pattern), key=lambda path: (path.stat().st_mtime_ns, path))
    for newest in files[-1:]:
        newest.write_text(damaged_json(newest.read_text("utf-8"), damage, *state_path), "utf-8")
    return bool(files)


def rewrite_newest_row(
    database: Path,
    table: str,
    column: str,
    rewrite: Callable[[Any], Any],
    *,
    order: str = "rowid",
    read: str = "",
) -> bool:
    """Rewrite one column of a SQLite table's last row by `order`. Return whether there was one.

    `read` is SQL that gives the value to rewrite, if that is not the column as it is stored.
    """
    if not database.exists():
        return False
    with closing(sqlite3.connect(database)) as connection, connection:
        # A framework makes its tables with its first write. A wrong name in a full one raises.
        if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
            return False
        newest = f"SELECT rowid, {read or column} FROM {table} ORDER BY {order} DESC LIMIT 1"
        if row := connection.execute(newest).fetchone():
            update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
            connection.execute(update, (rewrite(row[1]), row[0]))
    return row is not None
