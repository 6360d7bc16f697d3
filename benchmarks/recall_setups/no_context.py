"""The row's adapter without a run context, which old releases get wrong for another reason."""

from resume_conformance import AgentRun
from resume_conformance.adapters.openai_agents.agent import OpenAIAgent


class NoContext(OpenAIAgent):
    async def open(self, run: AgentRun) -> None:
        await super().open(run)
        del self.settings["context"]
