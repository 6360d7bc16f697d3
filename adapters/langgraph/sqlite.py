"""The profiles on `SqliteSaver`."""

from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path

import ormsgpack
from langgraph.checkpoint.sqlite import SqliteSaver

from resume_conformance import Damage, Run, rewrite_newest_row
from resume_conformance.adapters.langgraph.adapter import LangGraph, Saver


def database(run: Run) -> Path:
    return run.store / "checkpoints.sqlite"


class OnSqlite(LangGraph):
    def saver(self, run: Run) -> AbstractContextManager[Saver]:
        return SqliteSaver.from_conn_string(str(database(run)))

    def damage_store(self, run: Run, damage: Damage) -> bool:
        return damage_newest(database(run), damage)


def damage_newest(file: Path, damage: Damage) -> bool:
    rewrite = partial(_damaged, damage=damage)
    return rewrite_newest_row(file, "checkpoints", "checkpoint", rewrite, order="checkpoint_id")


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
