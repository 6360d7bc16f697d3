"""Strands Agents, with `HumanInTheLoop` and a `SnapshotSessionManager` on files."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from strands import Agent, ToolContext, tool
from strands.models.openai import OpenAIModel
from strands.session import SnapshotSessionManager
from strands.storage import LocalFileStorage
from strands.vended_interventions.hitl import HumanInTheLoop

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


class StrandsAgent(AgentAdapter):
    supports = ("sub-agent", "streaming", "concurrent-replies", "write-faults", "named-start")
    lacks: Mapping[Ability, str] = {
        "edited-arguments": "HumanInTheLoop takes only a yes or a no",
        "breakpoint": "an agent pauses only for an interrupt",
    }

    def __init__(self, save_latest_on: Any) -> None:
        self.save_latest_on = save_latest_on

    def open(self, run: AgentRun) -> None:
        self.storage = LocalFileStorage(str(run.store))
        watch_writes(run, self.storage, "write")

    async def start(self, run: AgentRun) -> Outcome:
        return await self._invoke(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._invoke(run, text)

    async def recover(self, run: AgentRun) -> Outcome:
        return await self._invoke(run, None)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        answers = [{"interruptId": d.asked.address, "response": d.approved} for d in decisions]
        return await self._invoke(run, [{"interruptResponse": answer} for answer in answers])

    async def _invoke(self, run: AgentRun, prompt: Any) -> Outcome:
        """An agent reads its session when it is built, so each request builds one."""
        session = SnapshotSessionManager(
            run.id, storage=self.storage, save_latest_on=self.save_latest_on
        )
        inner = []
        if sub := run.sub_agent:
            inner = [_agent(run, sub.tools).as_tool(name=sub.name, description=sub.description)]
        agent = _agent(run, run.tools, *inner, session_manager=session)
        # Strands streams the model's answers in every call.
        result = await agent.invoke_async(prompt)
        if result.stop_reason != "interrupt":
            return Finished(None)
        return Parked([Asked(_order(each.reason), each.id) for each in result.interrupts or ()])


def _agent(run: AgentRun, tools: Sequence[Tool], *more: Any, **settings: Any) -> Agent:
    model = OpenAIModel(client_args={"base_url": run.model_url, "api_key": "none"}, model_id="any")
    review = HumanInTheLoop(allowed_tools=["*", *(f"!{t.name}" for t in tools if t.needs_approval)])
    offered = [*map(_tool, tools), *more]
    return Agent(model, tools=offered, interventions=[review], callback_handler=None, **settings)


def _tool(given: Tool) -> Any:
    @tool(name=given.name, description=given.description, context=True)
    async def call(order: str, tool_context: ToolContext) -> str:
        return await given.acall(order, tool_context.tool_use["toolUseId"])

    return call


def _order(question: str) -> str:
    """The approver is shown a text that ends with the call's arguments."""
    return str(json.loads(question.partition("Input: ")[2])["order"])
