"""Runs the scenarios through `agent_recipe.py`."""

from collections.abc import Mapping, Sequence

from llama_index.core.tools import FunctionTool

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Asked,
    Decision,
    Finished,
    Outcome,
    Parked,
    Tool,
    watch_writes,
)
from resume_conformance.adapters.llama_index.agent import llm_of
from resume_conformance.adapters.llama_index.agent_recipe import SavedAgent, Waiting


class WithRecipe(AgentAdapter):
    supports = ("streaming", "concurrent-replies", "write-faults", "named-start")
    lacks: Mapping[Ability, str] = {
        "edited-arguments": "the recipe takes only a yes or a no",
        "breakpoint": "the recipe pauses only for the tools in needs_approval",
        "sub-agent": "the recipe does not save an agent that runs inside a tool",
    }

    def open(self, run: AgentRun) -> None:
        watch_writes(run, SavedAgent, "save")
        self.agent = SavedAgent(
            llm=llm_of(run),
            tools=[*map(_tool, run.tools)],
            streaming=run.streaming,
            path=run.store / "agent.json",
            needs_approval={tool.name for tool in run.tools if tool.needs_approval},
        )

    async def start(self, run: AgentRun) -> Outcome:
        return await self.send_message(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return _outcome(await self.agent.say(text))

    async def recover(self, run: AgentRun) -> Outcome:
        return _outcome(await self.agent.recover())

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        return _outcome(await self.agent.decide({d.asked.address: d.approved for d in decisions}))


def _outcome(result: object) -> Outcome:
    if not isinstance(result, Waiting):
        return Finished(None)
    return Parked([Asked(call.tool_kwargs["order"], key) for key, call in result.calls.items()])


def _tool(given: Tool) -> FunctionTool:
    async def call(order: str) -> str:
        return await given.acall(order)

    return FunctionTool.from_defaults(async_fn=call, name=given.name, description=given.description)
