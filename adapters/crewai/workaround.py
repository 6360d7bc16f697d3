"""Runs the scenarios through `recipe.py`."""

from functools import partial
from typing import Any

from crewai.flow import HumanFeedbackPending

from resume_conformance import (
    Asked,
    Damage,
    Finished,
    Outcome,
    Parked,
    Run,
    damaged_json,
    rewrite_newest_row,
)
from resume_conformance.adapters.crewai import recipe
from resume_conformance.adapters.crewai.flow_class import Parts, state_of
from resume_conformance.adapters.crewai.flows import FlowAdapter, PersistedFlow


class WithRecipe(PersistedFlow):
    parts = Parts(recipe.RecordedState, recipe.RecordedAnswers(), recipe.once)

    def open(self, run: Run) -> None:
        FlowAdapter.open(self, run)  # The recipe takes the place of @persist.
        self._saved = recipe.SavedFlow(self.flow_class, run.id)

    def start(self, run: Run) -> Outcome:
        return _outcome(*self._saved.start())

    def recover(self, run: Run) -> Outcome:
        return _outcome(*self._saved.recover())

    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        return _outcome(*self._saved.answer(asked.address, answer))

    def damage_store(self, run: Run, damage: Damage) -> bool:
        # The recipe's records are part of the state, and are lost with it.
        rewrite = partial(damaged_json, damage=damage, fields=[*run.fields, "results", "answers"])
        database = run.store / "flow_states.db"
        return rewrite_newest_row(database, "flow_states", "state_json", rewrite)


def _outcome(flow: Any, result: Any) -> Outcome:
    if isinstance(result, HumanFeedbackPending):
        return Parked([Asked(result.context.method_output, result.callback_info["question"])])
    return Finished(state_of(flow))
