"""AutoGen's `AssistantAgent`, whose state the application saves after each round of tool calls."""

import json
from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.messages import HandoffMessage, ToolCallSummaryMessage
from autogen_agentchat.teams import Swarm
from autogen_core.models import ModelInfo
from autogen_core.tools import FunctionTool
from autogen_ext.models.openai import OpenAIChatCompletionClient

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Finished,
    Outcome,
    Tool,
)

_MODEL = ModelInfo(
    vision=False,
    function_calling=True,
    json_output=False,
    structured_output=False,
    family="unknown",
)


class Assistant(AgentAdapter):
    supports = frozenset({"streaming", "handoff", "typed-state", "cancel", "mcp"})
    lacks: Mapping[Ability, str] = {
        "questions": "a tool call cannot wait for an approval in a state that can be saved",
        **dict.fromkeys(
            ("write-faults", "damage-store", "erase-store"),
            "AutoGen hands its state to the application, which owns the storage",
        ),
        "retries": "a failed model request is retried only by its client",
        **({} if find_spec("mcp") else {"mcp": "it needs autogen-ext[mcp]"}),
    }

    async def open(self, run: AgentRun) -> None:
        async def agent(name: str, tools: Sequence[Tool], *handoffs: str) -> AssistantAgent:
            return AssistantAgent(
                name,
                client_of(run),
                tools=await offered(run, tools),
                handoffs=[*handoffs],
                model_client_stream=run.streaming,
            )

        self.agent: AssistantAgent | Swarm
        if mate := run.teammate:
            first = await agent("agent", run.tools, mate.name)
            self.agent = Swarm([first, await agent(mate.name, mate.tools)], max_turns=1)
        else:
            self.agent = await agent("agent", run.tools)
        self.saved = run.store / "agent_state.json"

    async def start(self, run: AgentRun) -> Outcome:
        return await self._take_turns(run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        if self.saved.exists():
            await self.agent.load_state(json.loads(self.saved.read_text()))
        return await self._take_turns(text)

    async def recover(self, run: AgentRun) -> Outcome:
        await self.agent.load_state(json.loads(self.saved.read_text()))
        return await self._take_turns(None)

    async def _take_turns(self, task: str | None) -> Outcome:
        """By default one run is one answer of the model, and the tools that it calls."""
        while True:
            result = await self.agent.run(task=task)
            self.saved.write_text(json.dumps(await self.agent.save_state()))
            if not isinstance(result.messages[-1], ToolCallSummaryMessage | HandoffMessage):
                return Finished(None)
            task = None


def client_of(run: AgentRun) -> OpenAIChatCompletionClient:
    return OpenAIChatCompletionClient(
        model="scripted", base_url=run.model_url, api_key="none", model_info=_MODEL
    )


async def offered(run: AgentRun, tools: Sequence[Tool]) -> list[Any]:
    if not run.mcp:
        return [*map(_tool, tools)]
    # AutoGen does not need the mcp package until here.
    from autogen_ext.tools.mcp import StreamableHttpServerParams, mcp_server_tools

    from resume_conformance.adapters.mcp_server import serve_over_mcp

    return await mcp_server_tools(StreamableHttpServerParams(url=serve_over_mcp(tools)))


def _tool(given: Tool) -> FunctionTool:
    async def call(order: str) -> str:
        return await given.acall(order)

    return FunctionTool(call, given.description, given.name)
