"""The server's SQLite store, with each write announced, and the ways to damage it."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from llama_agents.server import PersistentHandler, SqliteWorkflowStore

from resume_conformance import Damage, Run, damaged_json, rewrite_newest_row


def _database(run: Run) -> Path:
    return run.store / "workflows.db"


class WatchedStore(SqliteWorkflowStore):
    """The hook blocks the event loop, as SQLite does: an `await` would add races of our own."""

    def __init__(self, run: Run) -> None:
        super().__init__(str(_database(run)))
        self._writing = run.writing

    async def update(self, handler: PersistentHandler) -> None:
        with self._writing("handler"):
            await super().update(handler)

    async def append_event(self, run_id: str, event: Any) -> None:
        with self._writing("event"):
            await super().append_event(run_id, event)

    async def append_tick(self, run_id: str, tick_data: dict[str, Any]) -> None:
        with self._writing("tick"):
            await super().append_tick(run_id, tick_data)

    def _build_state_store(self, *args: Any, **kwargs: Any) -> Any:
        state_store: Any = super()._build_state_store(*args, **kwargs)
        edit_state = state_store.edit_state

        @asynccontextmanager
        async def watched_edit() -> AsyncIterator[Any]:
            with self._writing("state"):
                async with edit_state() as state:
                    yield state

        state_store.edit_state = watched_edit
        return state_store


def damage_newest(run: Run, damage: Damage) -> bool:
    """A checkpoint is the journal's newest tick, with the state in a row of its own."""
    table, column = (
        ("workflow_state", "state_json") if damage == "stateless" else ("ticks", "tick_data")
    )
    return rewrite_newest_row(
        _database(run), table, column, lambda text: damaged_json(text, damage, "value")
    )
