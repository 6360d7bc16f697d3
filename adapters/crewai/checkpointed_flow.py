"""Adapters for a Flow with checkpoints."""

from collections.abc import Mapping
from typing import Any, Final

from resume_conformance import (
    Ability,
    Asked,
    Damage,
    Outcome,
    Run,
    Unsupported,
    damaged_json,
    watch_writes,
)
from resume_conformance.adapters.crewai import stores
from resume_conformance.adapters.crewai.flows import FLOWS_LACK, FlowAdapter
from resume_conformance.adapters.crewai.race import Race
from resume_conformance.adapters.crewai.sqlite_version import sqlite_shortfall

_SAVED_ON: Final = "method_execution_finished"


class CheckpointedFlow(FlowAdapter):
    lacks: Mapping[Ability, str] = {
        **FLOWS_LACK,
        "fork-with-answer": "Flow.fork takes no answer: the new branch asks again",
        "named-start": "checkpoints are not found by a run's id, so a second start is another run",
    }
    checkpoints: type[stores.JsonCheckpoints | stores.SqliteCheckpoints] = stores.JsonCheckpoints

    def open(self, run: Run) -> None:
        super().open(run)
        watch_writes(run, self.checkpoints.provider, "checkpoint")
        Race(run, self.checkpoints.provider, _SAVED_ON).run_overtakes = run.slow_store
        self.config = self.checkpoints(run.store).config(_SAVED_ON)

    def start(self, run: Run) -> Outcome:
        flow = self.flow_class(checkpoint=self.config)
        return self.outcome(run, flow, flow.kickoff())

    def recover(self, run: Run) -> Outcome:
        newest = stores.restoring(self.checkpoints(run.store).newest())
        return self._run_on(run, self.flow_class.from_checkpoint(newest))

    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        flow = self.flow_class.from_pending(asked.address["flow_id"], checkpoint=self.config)
        return self.outcome(run, flow, flow.resume(answer))

    def fork(self, run: Run, asked: Asked) -> Outcome:
        parked = stores.restoring(asked.address["checkpoint"])
        return self._run_on(run, self.flow_class.fork(parked))

    def address(self, run: Run, flow_id: str) -> dict[str, Any]:
        return {"flow_id": flow_id, "checkpoint": self.checkpoints(run.store).newest()}

    def damage_store(self, run: Run, damage: Damage) -> bool:
        return self.checkpoints(run.store).rewrite_newest(
            lambda text: damaged_json(text, damage, "entities", 0, "checkpoint_state")
        )

    def _run_on(self, run: Run, flow: Any) -> Outcome:
        # A restored Flow has no checkpoint settings, and would write no more checkpoints.
        return self.outcome(run, flow, flow.kickoff(from_checkpoint=self.config))


class SqliteCheckpointedFlow(CheckpointedFlow):
    checkpoints = stores.SqliteCheckpoints

    def __init__(self) -> None:
        if shortfall := sqlite_shortfall():
            raise Unsupported(f"needs {shortfall}")
