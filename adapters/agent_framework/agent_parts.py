"""What the rows of Agent Framework's `Agent` share: its model, its tools and its approvals."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from agent_framework import (
    Agent,
    Content,
    FunctionInvocationContext,
    FunctionTool,
    MCPStreamableHTTPTool,
    function_middleware,
    tool,
)
from agent_framework.openai import OpenAIChatCompletionClient

from resume_conformance import Ability, AgentRun, Asked, Decision, Finished, Outcome, Parked, Tool
from resume_conformance.adapters.agent_framework import releases

LACKS: Mapping[Ability, str] = {
    "edited-arguments": "a call can only be approved or rejected",
    "breakpoint": "an agent pauses only for an approval",
    "sub-agent": "as_tool documents that an inner agent's approvals do not reach its caller",
    "retries": "the docs leave retries to middleware of the application's own",
    **releases.missing_packages(),
}


def build_agent(run: AgentRun, tools: Sequence[Tool], **settings: Any) -> Agent[Any]:
    client = OpenAIChatCompletionClient("scripted", base_url=run.model_url, api_key="none")
    offered = [_mcp_tool(tools)] if run.mcp else [*map(_tool, tools)]
    return Agent(client, tools=offered, middleware=[_show_call_id], **settings)


def outcome(run: AgentRun, requests: Mapping[str, Any], **address: Any) -> Outcome:
    """`requests` are the open requests for approval, by the ids that their answers must name."""
    tools = [*run.tools, *(run.teammate.tools if run.teammate else ())]
    gated = {each.name for each in tools if each.needs_approval}
    own = {id_: each for id_, each in requests.items() if each.function_call.name in gated}
    # Before 1.9, one call that needs approval made every call of its turn ask. Those get a yes.
    beside = {id_: each.to_dict() for id_, each in requests.items() if id_ not in own}
    asked = [
        Asked(
            each.function_call.parse_arguments()["order"],
            {"id": id_, "request": each.to_dict(), "beside": beside, **address},
        )
        for id_, each in own.items()
    ]
    return Parked(asked) if requests else Finished(None)


def answers(decisions: Sequence[Decision]) -> dict[str, Content]:
    given: dict[str, tuple[Any, bool]] = {}
    for decision in decisions:
        address = decision.asked.address
        given |= {id_: (request, True) for id_, request in address["beside"].items()}
        given[address["id"]] = address["request"], decision.approved
    return {
        id_: Content.from_dict(request).to_function_approval_response(approved)
        for id_, (request, approved) in given.items()
    }


@function_middleware
async def _show_call_id(_: FunctionInvocationContext, go_on: Callable[[], Awaitable[None]]) -> None:
    """A tool's context has the call's id only if the agent has some function middleware."""
    await go_on()


def _mcp_tool(tools: Sequence[Tool]) -> Any:
    # The framework does not need the mcp package until here.
    from resume_conformance.adapters.mcp_server import serve_over_mcp

    gated: Any = {"always_require_approval": [each.name for each in tools if each.needs_approval]}
    return MCPStreamableHTTPTool("orders", serve_over_mcp(tools), approval_mode=gated)


def _tool(given: Tool) -> FunctionTool:
    async def call(order: str, context: FunctionInvocationContext) -> str:
        return await given.acall(order, context.metadata.get("call_id", ""))

    mode: Any = "always_require" if given.needs_approval else "never_require"
    return tool(call, name=given.name, description=given.description, approval_mode=mode)
