"""A server for each run, on a database file. It is the worker's child, and is killed with it."""

from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from pathlib import Path
from typing import Any

from temporalio.api.history.v1 import History

from resume_conformance import Ability, Adapter, Asked, Damage, Run, rewrite_newest_row
from resume_conformance.adapters.temporal.adapter import TemporalAdapter
from resume_conformance.adapters.temporal.server import dev_server


class OnDatabaseFile(TemporalAdapter):
    lacks: Mapping[Ability, str] = {
        **{name: why for name, why in TemporalAdapter.lacks.items() if "store" not in name},
        "concurrent-recovery": "one database file has one server; temporal/dev-server tests that",
    }
    erase_store = Adapter.erase_store  # type: ignore[assignment]

    def serve(self, folder: Path) -> AbstractContextManager[Mapping[str, Any]]:  # type: ignore[override]
        return nullcontext({})

    async def open(self, run: Run) -> None:
        self._server = ExitStack()

    def close(self, run: Run) -> None:
        self._server.close()

    async def start(self, run: Run) -> None:
        await self._start_server(run)
        await super().start(run)

    async def recover(self, run: Run) -> None:
        await self._start_server(run)
        await super().recover(run)

    async def fork(self, run: Run, asked: Asked) -> None:
        await self._start_server(run)
        await super().fork(run, asked)

    async def reply(self, run: Run, asked: Asked, answer: str) -> None:
        await self._connect(run, (run.scratch / "address").read_text())
        await super().reply(run, asked, answer)

    def damage_store(self, run: Run, damage: Damage) -> bool:
        """A checkpoint is a batch of events. The newest holds the state as an activity's input."""
        ours = f"instr(data, CAST('{run.id}' AS BLOB)) > 0 DESC, node_id"
        return rewrite_newest_row(
            _database(run), "history_node", "data", lambda data: _damaged(data, damage), order=ours
        )

    async def _start_server(self, run: Run) -> None:
        server = dev_server(run.scratch, f"--db-filename={_database(run)}")
        address = self._server.enter_context(server)
        (run.scratch / "address").write_text(address)
        await self._connect(run, address)


def _database(run: Run) -> Path:
    return run.store / "temporal.db"


def _damaged(data: bytes, damage: Damage) -> bytes:
    if damage != "stateless":
        return data[: len(data) // 2] if damage == "cut" else b""
    batch = History.FromString(data)
    for event in batch.events:
        if event.HasField("activity_task_scheduled_event_attributes"):
            event.activity_task_scheduled_event_attributes.ClearField("input")
    return batch.SerializeToString()
