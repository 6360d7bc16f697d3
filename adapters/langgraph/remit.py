"""`SqliteSaver` under REMIT, with its validator and its cross-process gate switched on."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

import remit
from langgraph.checkpoint.sqlite import SqliteSaver

from resume_conformance import Run, state_model
from resume_conformance.adapters.langgraph.adapter import Saver
from resume_conformance.adapters.langgraph.sqlite import OnSqlite, database


class Remit(OnSqlite):
    # Without this flag, reading a parked run would claim its answer.
    inspecting = {"remit_inspect": True}  # noqa: RUF012

    @contextmanager
    def saver(self, run: Run) -> Iterator[Saver]:
        schema = state_model(run)

        def validate(checkpoint: dict[str, Any]) -> None:
            schema.model_validate(checkpoint["channel_values"])

        with closing(sqlite3.connect(database(run), check_same_thread=False)) as connection:
            yield remit.wrap(SqliteSaver, connection, validator=validate, cross_process_gate=True)
