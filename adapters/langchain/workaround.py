"""Runs the scenarios through `recipe.py`."""

from collections.abc import Sequence

from resume_conformance import AgentRun, Decision, Outcome
from resume_conformance.adapters.langchain import recipe
from resume_conformance.adapters.langchain.agent import LangChainAgent, by_interrupt, outcome


class WithRecipe(LangChainAgent):
    middleware = (recipe.whole_answers_only,)

    def open(self, run: AgentRun) -> None:
        super().open(run)
        self.thread = recipe.Thread(self.agent, run.id, run.scratch)

    def send_message(self, run: AgentRun, text: str) -> Outcome:
        return outcome(self.thread.say(text))

    def recover(self, run: AgentRun) -> Outcome:
        return outcome(self.thread.recover())

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        return outcome(self.thread.decide(by_interrupt(decisions)))
