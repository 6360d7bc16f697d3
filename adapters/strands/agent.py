"""What the profiles of Strands Agents share: an `Agent`, or a `Swarm` of two, with a session."""

import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import strands
from mcp.client import streamable_http
from openai import InternalServerError
from strands import Agent, ToolContext, tool
from strands.models.openai import OpenAIModel
from strands.multiagent import Swarm
from strands.tools.mcp import MCPClient

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Asked,
    Damage,
    Decision,
    Failed,
    Finished,
    Outcome,
    Parked,
    Tool,
    damage_newest_file,
)
from resume_conformance.adapters.mcp_server import serve_over_mcp

_RetryStrategy: Any = getattr(strands, "ModelRetryStrategy", object)
_RETRIES_ANY_ERROR = hasattr(_RetryStrategy, "is_retryable")


class _RetryOutages(_RetryStrategy):  # type: ignore[misc]
    """By default, only throttling and network failures are retried."""

    def is_retryable(self, exception: Exception) -> bool:
        return isinstance(exception, InternalServerError) or super().is_retryable(exception)


class StrandsAgent(AgentAdapter):
    supports: Collection[Ability] = (
        "sub-agent",
        "handoff",
        "streaming",
        "concurrent-replies",
        "write-faults",
        "named-start",
        "typed-state",
        "cancel",
        "mcp",
        "retries",
    )
    lacks: Mapping[Ability, str] = {
        "breakpoint": "an agent pauses only for an interrupt",
        **({} if hasattr(Agent, "as_tool") else {"sub-agent": "this release has no Agent.as_tool"}),
        **({} if _RETRIES_ANY_ERROR else {"retries": "this release retries only throttling"}),
    }
    # The files that hold the conversation, and the field in which they do.
    saved_in: tuple[str, str]

    def session(self, run: AgentRun) -> Any:
        raise NotImplementedError

    def review(self, tools: Sequence[Tool]) -> dict[str, Any]:
        """The settings with which an Agent asks for approvals."""
        raise NotImplementedError

    def asked(self, interrupt: Any) -> Asked:
        raise NotImplementedError

    async def start(self, run: AgentRun) -> Outcome:
        return await self.invoke(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self.invoke(run, text)

    async def recover(self, run: AgentRun) -> Outcome:
        """A Swarm always takes a task, and goes on from its session if that is unfinished."""
        return await self.invoke(run, run.message if run.teammate else None)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        answers = [
            {
                "interruptId": each.asked.address["interrupt"],
                "response": each.edited or each.approved,
            }
            for each in decisions
        ]
        return await self.invoke(run, [{"interruptResponse": answer} for answer in answers])

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, self.saved_in[0], damage, self.saved_in[1])

    async def invoke(self, run: AgentRun, prompt: Any) -> Outcome:
        """An agent reads its session when it is built, so each request builds one."""
        # Strands streams the model's answers in every call.
        return self.outcome(await self.build(run, self.session(run)).invoke_async(prompt))

    def build(self, run: AgentRun, session: Any, **settings: Any) -> Any:
        if mate := run.teammate:
            # A Swarm builds a placeholder Agent on Bedrock, which it never calls.
            os.environ["AWS_ENDPOINT_URL"] = run.model_url
            first = self._agent(run, run.tools, name="first")
            second = self._agent(run, mate.tools, name=mate.name, description=mate.description)
            return Swarm([first, second], session_manager=session)
        inner = []
        if sub := run.sub_agent:
            helper = self._agent(run, sub.tools)
            inner = [helper.as_tool(name=sub.name, description=sub.description)]
        return self._agent(run, run.tools, *inner, session_manager=session, **settings)

    def outcome(self, result: Any) -> Outcome:
        if result.interrupts:
            return Parked([*map(self.asked, result.interrupts)])
        # Only a Swarm's result has a status.
        if (status := getattr(result, "status", None)) and status.value != "completed":
            return Failed(f"the Swarm is {status.value}")
        return Finished(None)

    def _agent(self, run: AgentRun, tools: Sequence[Tool], *more: Any, **settings: Any) -> Agent:
        client = {"base_url": run.model_url, "api_key": "none"}
        model = OpenAIModel(client_args=client, model_id="any")
        offered = [_mcp_client(tools)] if run.mcp else [*map(_tool, tools), *more]
        if run.retries:
            settings["retry_strategy"] = _RetryOutages(initial_delay=0)
        return Agent(model, tools=offered, callback_handler=None, **self.review(tools), **settings)


def _mcp_client(tools: Sequence[Tool]) -> Any:
    url = serve_over_mcp(tools)
    return MCPClient(lambda: streamable_http.streamable_http_client(url))


def _tool(given: Tool) -> Any:
    @tool(name=given.name, description=given.description, context=True)
    async def call(order: str, tool_context: ToolContext) -> str:
        return await given.acall(order, tool_context.tool_use["toolUseId"])

    return call
