"""The Pydantic AI agent that each row runs."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypeAlias

import pydantic_ai
from pydantic_ai import DeferredToolRequests, DeferredToolResults, RunContext, ToolApproved
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from resume_conformance import Ability, AgentRun, Asked, Decision, Finished, Outcome, Parked, Tool
from resume_conformance.adapters.pydantic_ai import releases

Agent: TypeAlias = pydantic_ai.Agent[None, str | DeferredToolRequests]
LACKS: Mapping[Ability, str] = {
    **releases.mcp_lacks(),
    "handoff": "the docs leave a handoff to the application's own code",
    "breakpoint": "a run pauses only for deferred tools",
    "fork": "the application chooses the messages from which a run starts",
}


def agent(run: AgentRun, tools: Sequence[pydantic_ai.Tool[None]], **settings: Any) -> Agent:
    """With `run.mcp`, the run's tools come from an MCP server, in place of `tools`."""
    settings |= {"toolsets": [_mcp_toolset(run.tools)]} if run.mcp else {"tools": tools}
    provider = OpenAIProvider(base_url=run.model_url, api_key="none")
    model = OpenAIChatModel("scripted", provider=provider)
    output: Any = [str, DeferredToolRequests]
    return pydantic_ai.Agent(model, name="agent", output_type=output, **settings)


def _mcp_toolset(tools: Sequence[Tool]) -> Any:
    # Pydantic AI does not need the mcp package until here.
    from resume_conformance.adapters.mcp_server import serve_over_mcp

    gated = {each.name for each in tools if each.needs_approval}
    toolset = releases.MCP_CLIENT(serve_over_mcp(tools), id="orders")
    return toolset.approval_required(lambda _context, tool, _arguments: tool.name in gated)


def tool(given: Tool, body: Callable[[str, str], Awaitable[str]]) -> pydantic_ai.Tool[None]:
    async def call(context: RunContext[None], order: str) -> str:
        return await body(order, context.tool_call_id or "")

    return pydantic_ai.Tool(
        call, name=given.name, description=given.description, requires_approval=given.needs_approval
    )


async def ignore_events(_: RunContext[None], events: Any) -> None:
    """A run that has a handler for its events streams the model's answers."""
    async for _event in events:
        pass


def answers(decisions: Sequence[Decision]) -> DeferredToolResults:
    results = DeferredToolResults()
    for each in decisions:
        edit = each.edited is not None and ToolApproved(override_args={"order": each.edited})
        results.approvals[each.asked.address] = edit or each.approved
    return results


def outcome(output: str | DeferredToolRequests) -> Outcome:
    if isinstance(output, str):
        return Finished(None)
    return Parked(
        [Asked(call.args_as_dict()["order"], call.tool_call_id) for call in output.approvals]
    )
