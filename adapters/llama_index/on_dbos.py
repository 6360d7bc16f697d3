"""`WorkflowServer` on the DBOS runtime, which journals each step in a SQLite system database."""

from importlib.metadata import version
from pathlib import Path

from dbos import DBOS
from dbos._sys_db import SystemDatabase
from llama_agents.dbos import DBOSRuntime
from llama_agents.server import WorkflowServer

from resume_conformance import (
    Damage,
    Run,
    Unsupported,
    damaged_json,
    rewrite_newest_row,
    watch_writes,
)
from resume_conformance.adapters.llama_index.server import ServerAdapter
from resume_conformance.adapters.llama_index.steps import Steps

_POLL_SECONDS = 0.03

if int(version("dbos").partition(".")[0]) >= 3:
    raise Unsupported(
        f"llama-agents-dbos {version('llama-agents-dbos')} cannot start on DBOS 3, whose Queue "
        'it constructs directly. Add --with "dbos<3" to test it.'
    )


class OnDBOS(ServerAdapter):
    lacks = ServerAdapter.lacks | {
        "concurrent-recovery": "the DBOS runtime is documented for a single process on SQLite"
    }

    def __init__(self) -> None:
        super().__init__(restart_after=0)

    async def recover(self, run: Run) -> None:
        await self._listen(run, self._build_server(run))

    def damage_store(self, run: Run, damage: Damage) -> bool:
        """A checkpoint is the newest result of a step, with the state in a row of its own."""
        if damage == "stateless":
            return rewrite_newest_row(
                _database(run),
                "workflow_state",
                "state_json",
                lambda text: damaged_json(text, damage, "value"),
            )
        return rewrite_newest_row(
            _database(run),
            "operation_outputs",
            "output",
            lambda text: text[: len(text) // 2] if damage == "cut" else None,
            order="output IS NOT NULL AND function_name LIKE '%.step_%' DESC, rowid",
        )

    def _new_server(self, run: Run) -> WorkflowServer:
        DBOS(
            config={
                "name": "conformance",
                "system_database_url": f"sqlite:///{_database(run)}",
                "application_version": "1",
                "notification_listener_polling_interval_sec": _POLL_SECONDS,
                "log_level": "WARNING",
            }
        )
        watch_writes(run, SystemDatabase, "record_operation_result")
        runtime = DBOSRuntime(polling_interval_sec=_POLL_SECONDS)
        self._steps = Steps(run, "wait", runtime=runtime)
        self._store = runtime.create_workflow_store()
        return WorkflowServer(workflow_store=self._store, runtime=runtime.build_server_runtime())


def _database(run: Run) -> Path:
    return run.store / "system.sqlite"
