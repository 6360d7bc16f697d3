"""What the adapters for Flows share, and the one for `@persist`."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from crewai.flow.persistence import SQLiteFlowPersistence, persist

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Damage,
    Finished,
    Outcome,
    Parked,
    Run,
    damaged_json,
    rewrite_newest_row,
    watch_writes,
)
from resume_conformance.adapters.crewai import releases
from resume_conformance.adapters.crewai.data_folder import keep_data_in_store
from resume_conformance.adapters.crewai.flow_class import Parts, flow_class, state_of
from resume_conformance.adapters.crewai.preload import preload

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
    **({} if releases.ASKS else {"questions": "@human_feedback came with crewai 1.8"}),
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
        keep_data_in_store(run)
        watch_writes(run, SQLiteFlowPersistence, "save_state")
        if releases.ASKS:
            writes = ("save_pending_feedback", "clear_pending_feedback")
            watch_writes(run, SQLiteFlowPersistence, *writes)
        self.flow_class = flow_class(run, self.parts)

    def outcome(self, run: Run, flow: Any, result: Any) -> Outcome:
        if question := releases.pending(result):
            return Parked([Asked(question.method_output, self.address(run, question.flow_id))])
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
