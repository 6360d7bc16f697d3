"""The profiles on `SqliteSaver`."""

import sqlite3
from contextlib import AbstractContextManager, closing
from pathlib import Path

import ormsgpack
from langgraph.checkpoint.sqlite import SqliteSaver

from resume_conformance import Damage, Run
from resume_conformance.adapters.langgraph.adapter import LangGraph, Saver


def database(run: Run) -> Path:
    return run.store / "checkpoints.sqlite"


class OnSqlite(LangGraph):
    def saver(self, run: Run) -> AbstractContextManager[Saver]:
        return SqliteSaver.from_conn_string(str(database(run)))

    def damage_store(self, run: Run, damage: Damage) -> bool:
        with closing(sqlite3.connect(database(run))) as connection, connection:
            SqliteSaver(connection).setup()
            newest = connection.execute(
                "SELECT rowid, checkpoint FROM checkpoints ORDER BY checkpoint_id DESC LIMIT 1"
            ).fetchone()
            if newest:
                row, packed = newest
                connection.execute(
                    "UPDATE checkpoints SET checkpoint = ? WHERE rowid = ?",
                    (_damaged(packed, damage), row),
                )
        return newest is not None


def _damaged(packed: bytes, damage: Damage) -> bytes:
    if damage == "cut":
        return packed[: len(packed) // 2]
    if damage == "empty":
        return ormsgpack.packb({})
    checkpoint = ormsgpack.unpackb(
        packed, ext_hook=ormsgpack.Ext, option=ormsgpack.OPT_NON_STR_KEYS
    )
    del checkpoint["channel_values"]
    return ormsgpack.packb(checkpoint)
