"""Runs the scenarios through `agent_recipe.py`."""

from resume_conformance import AgentAdapter, AgentRun, Finished, Outcome, watch_writes
from resume_conformance.adapters.autogen.agent_recipe import SavedAgent
from resume_conformance.adapters.autogen.assistant import Assistant, client_of, offered


class WithRecipe(AgentAdapter):
    supports = ("streaming", "write-faults", "typed-state", "cancel", "mcp")

    def __init__(self) -> None:
        self.lacks = {
            **{
                k: why for k, why in Assistant.lacks.items() if k in ("questions", "retries", "mcp")
            },
            "handoff": "this recipe saves one agent; a team has a recipe of its own",
            "damage-store": "the recipe keeps a file of the application's",
        }

    async def open(self, run: AgentRun) -> None:
        self.agent = SavedAgent(
            run.store / "agent.json",
            "agent",
            client_of(run),
            await offered(run, run.tools),
            model_client_stream=run.streaming,
            max_tool_iterations=10,
        )
        watch_writes(run, self.agent.journal, "save")

    async def start(self, run: AgentRun) -> Outcome:
        return await self.send_message(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        await self.agent.say(text)
        return Finished(None)

    async def recover(self, run: AgentRun) -> Outcome:
        await self.agent.recover()
        return Finished(None)
