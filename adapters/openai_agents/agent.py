"""The OpenAI Agents SDK, with a `SQLiteSession`, and its `RunState` in a file while it waits."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import agents
from agents import Agent, OpenAIResponsesModel, Runner, SQLiteSession, function_tool
from agents.mcp import MCPServerStreamableHttp
from agents.tool_context import ToolContext
from openai import AsyncOpenAI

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
    Tool,
    damage_newest_file,
)
from resume_conformance.adapters.mcp_server import serve_over_mcp
from resume_conformance.adapters.openai_agents import releases

PAUSED = "run_state.json"


class OpenAIAgent(AgentAdapter):
    supports = (
        "sub-agent",
        "streaming",
        "named-start",
        "handoff",
        "typed-state",
        "cancel",
        "mcp",
        "retries",
    )
    lacks: Mapping[Ability, str] = {
        "kill-in-step": "the SDK documents no recovery from a crash, and refers to its "
        "integrations with durable engines",
        "edited-arguments": "a call can only be approved or rejected",
        "breakpoint": "a run pauses only for an approval",
        "repeated-replies": "the application stores the RunState, and must use it only once",
        "concurrent-replies": "the docs forbid resuming one RunState concurrently",
        "erase-store": "the application stores the RunState, and nothing looks for it by id",
        "fork": "a session cannot be taken back to a RunState",
        **releases.LACKS,
    }

    def __init__(self, context: bool = False) -> None:
        self.context = {"user": "someone"} if context else None

    async def open(self, run: AgentRun) -> None:
        model = OpenAIResponsesModel(
            "scripted", AsyncOpenAI(base_url=run.model_url, api_key="none")
        )
        self.agent = Agent("agent", model=model, tools=[*map(_tool, run.tools)])
        if run.mcp:
            gated: Any = {t.name: "always" if t.needs_approval else "never" for t in run.tools}
            server = MCPServerStreamableHttp(
                {"url": serve_over_mcp(run.tools)}, name="orders", require_approval=gated
            )
            await server.connect()
            self.agent = Agent("agent", model=model, mcp_servers=[server])
        if sub := run.sub_agent:
            inner = Agent(sub.name, model=model, tools=[*map(_tool, sub.tools)])
            self.agent.tools.append(inner.as_tool(sub.name, sub.description))
        if mate := run.teammate:
            self.agent.handoffs.append(
                Agent(mate.name, model=model, tools=[*map(_tool, mate.tools)])
            )
        if run.retries:
            self.agent.model_settings.retry = agents.ModelRetrySettings(
                max_retries=3,
                backoff=agents.ModelRetryBackoffSettings(initial_delay=0),
                policy=agents.retry_policies.provider_suggested(),
            )
        session = SQLiteSession(run.id, run.store / "sessions.sqlite")
        self.settings: dict[str, Any] = {"session": session, "context": self.context}
        self.paused = run.store / PAUSED

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, PAUSED, damage, "generated_items")

    async def start(self, run: AgentRun) -> Outcome:
        return await self._run(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._run(run, text)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        state = await agents.RunState.from_string(self.agent, self.paused.read_text())
        waiting = {item.call_id: item for item in state.get_interruptions()}
        for decision in decisions:
            (state.approve if decision.approved else state.reject)(waiting[decision.asked.address])
        return await self._run(run, state)

    async def _run(self, run: AgentRun, given: "str | agents.RunState[Any]") -> Outcome:
        result: Any
        if run.streaming:
            result = Runner.run_streamed(self.agent, given, **self.settings)
            async for _ in result.stream_events():
                pass
        else:
            result = await Runner.run(self.agent, given, **self.settings)
        if not getattr(result, "interruptions", ()):
            return Finished(None)
        self.paused.write_text(result.to_state().to_string())
        return Parked(
            [Asked(json.loads(i.arguments)["order"], i.call_id) for i in result.interruptions]
        )


def _tool(given: Tool) -> Any:
    async def call(context: ToolContext[Any], order: str) -> str:
        return await given.acall(order, context.tool_call_id)

    # A release without approvals has no such argument.
    gate: dict[str, Any] = {"needs_approval": True} if given.needs_approval else {}
    return function_tool(
        call, name_override=given.name, description_override=given.description, **gate
    )
