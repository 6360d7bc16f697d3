"""Adapters for CrewAI Flows."""

# Evaluating `Flow[Any]` would build a Pydantic class each time.
from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

from crewai.flow import HumanFeedbackPending
from crewai.flow.persistence import SQLiteFlowPersistence, persist
from crewai.flow.runtime import Flow

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Damage,
    Finished,
    Outcome,
    Parked,
    Run,
    Unsupported,
    damaged_json,
    rewrite_newest_row,
    watch_writes,
)
from resume_conformance.adapters.crewai import stores
from resume_conformance.adapters.crewai.flow_class import Parts, flow_class, state_of
from resume_conformance.adapters.crewai.preload import preload
from resume_conformance.adapters.crewai.sqlite_version import sqlite_shortfall

preload()

FLOWS_LACK: Mapping[Ability, str] = {
    "questions-in-one-step": (
        "@human_feedback asks once per method, and Flow.ask() blocks and cannot pause a run"
    ),
    "questions-at-once": "@human_feedback asks once per method",
    "dynamic-fan-out": "a router returns one label, and the listeners of each label are fixed",
    "nested": (
        "a Flow has no sub-flow node: one started inside a method is a separate run, "
        "and its pause does not pause the caller"
    ),
    "unaddressed-reply": "resume() is the only form of reply, and it names only the flow",
    "breakpoint": "a Flow pauses only for feedback",
}


class FlowAdapter(Adapter):
    """What both kinds of storage share: the Flow, and its database of pending questions."""

    supports = (
        "parallel",
        "parallel-questions",
        "switch",
        "loop",
        "typed-state",
        "concurrent-replies",
        "concurrent-recovery",
        "kill-in-step",
        "write-faults",
        "named-start",
        "changing-question",
        "renamed-step",
    )
    parts = Parts()

    def open(self, run: Run) -> None:
        stores.keep_data_in_store(run)
        writes = ("save_state", "save_pending_feedback", "clear_pending_feedback")
        watch_writes(run, SQLiteFlowPersistence, *writes)
        self.flow_class = flow_class(run, self.parts)

    def outcome(self, run: Run, flow: Flow[Any], result: Any) -> Outcome:
        if isinstance(result, HumanFeedbackPending):
            address = self.address(run, result.context.flow_id)
            return Parked([Asked(result.context.method_output, address)])
        return Finished(state_of(flow))

    def address(self, run: Run, flow_id: str) -> dict[str, Any]:
        return {"flow_id": flow_id}


class PersistedFlow(FlowAdapter):
    lacks: Mapping[Ability, str] = {
        **FLOWS_LACK,
        "fork": (
            "restore_from_state_id copies a run's latest state into a new run, "
            "and cannot go back to a question"
        ),
        "fork-with-answer": "@persist cannot go back to a question",
    }

    def open(self, run: Run) -> None:
        super().open(run)
        persist()(self.flow_class)

    def start(self, run: Run) -> Outcome:
        flow = self.flow_class()
        return self.outcome(run, flow, flow.kickoff(inputs={"id": run.id}))

    def recover(self, run: Run) -> Outcome:
        return self.start(run)

    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        flow = self.flow_class.from_pending(asked.address["flow_id"])
        return self.outcome(run, flow, flow.resume(answer))

    def damage_store(self, run: Run, damage: Damage) -> bool:
        rewrite = partial(damaged_json, damage=damage, fields=run.fields)
        database = run.store / "flow_states.db"
        return rewrite_newest_row(database, "flow_states", "state_json", rewrite)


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
        self.config = self.checkpoints(run.store).config("method_execution_finished")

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

    def _run_on(self, run: Run, flow: Flow[Any]) -> Outcome:
        # A restored Flow has no checkpoint settings, and would write no more checkpoints.
        return self.outcome(run, flow, flow.kickoff(from_checkpoint=self.config))


class SqliteCheckpointedFlow(CheckpointedFlow):
    checkpoints = stores.SqliteCheckpoints

    def __init__(self) -> None:
        if shortfall := sqlite_shortfall():
            raise Unsupported(f"needs {shortfall}")
