"""Runs the scenarios through `agent_recipe.py`."""

from collections.abc import Mapping, Sequence

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Asked,
    Damage,
    Decision,
    Finished,
    Outcome,
    Parked,
    damage_newest_file,
    watch_writes,
)
from resume_conformance.adapters.llama_index.agent import llm_of
from resume_conformance.adapters.llama_index.agent_recipe import SavedAgent, Waiting
from resume_conformance.adapters.llama_index.agent_tools import LACKS_MCP, tools_of


class WithRecipe(AgentAdapter):
    supports = (
        "streaming",
        "concurrent-replies",
        "write-faults",
        "named-start",
        "cancel",
        "mcp",
        "retries",
    )
    lacks: Mapping[Ability, str] = {
        **LACKS_MCP,
        "edited-arguments": "the recipe takes only a yes or a no",
        "breakpoint": "the recipe pauses only for the tools in needs_approval",
        "sub-agent": "the recipe does not save an agent that runs inside a tool",
        "handoff": "the recipe saves one agent, and no AgentWorkflow",
        "fork": "the recipe keeps one record, in which a decision is final",
        "typed-state": "the recipe leaves it to each tool to check its arguments",
    }

    async def open(self, run: AgentRun) -> None:
        watch_writes(run, SavedAgent, "save")
        self.agent = SavedAgent(
            llm=llm_of(run),
            tools=[*await tools_of(run)],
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

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, "agent.json", damage, "history")


def _outcome(result: object) -> Outcome:
    if not isinstance(result, Waiting):
        return Finished(None)
    return Parked([Asked(call.tool_kwargs["order"], key) for key, call in result.calls.items()])
