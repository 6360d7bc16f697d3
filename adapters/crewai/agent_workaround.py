"""Runs the scenarios through `agent_recipe.py`."""

from collections.abc import Mapping

from resume_conformance import Ability, AgentRun, Finished, Outcome, watch_writes
from resume_conformance.adapters.crewai.agent import CheckpointedAgent, clerk
from resume_conformance.adapters.crewai.agent_recipe import SavedKickoff


class WithRecipe(CheckpointedAgent):
    lacks: Mapping[Ability, str] = {
        **CheckpointedAgent.lacks,
        "mcp": "the recipe refuses `mcps`, whose tools CrewAI makes anew inside each kickoff",
        "new-message": "the recipe saves one kickoff, which is a conversation of its own",
        "damage-store": "the recipe keeps a file of the application's, and no checkpoint of CrewAI",
    }

    def open(self, run: AgentRun) -> None:
        super().open(run)
        self.saved = SavedKickoff(clerk(run), run.store / "kickoff.pickle")
        watch_writes(run, self.saved, "save")

    def start(self, run: AgentRun) -> Outcome:
        self.saved.start(run.message)
        return Finished(None)

    def recover(self, run: AgentRun) -> Outcome:
        self.saved.recover()
        return Finished(None)
