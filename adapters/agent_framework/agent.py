"""Agent Framework's `Agent`, whose session goes to a `FileSessionStore` after each run."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from agent_framework import (
    Agent,
    Content,
    FileHistoryProvider,
    FileSessionStore,
    FunctionInvocationContext,
    FunctionTool,
    MCPStreamableHTTPTool,
    Message,
    function_middleware,
    tool,
)
from agent_framework.openai import OpenAIChatCompletionClient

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
    watch_writes,
)

# mcp_types came with version 2 of the MCP SDK.
_HAS_MCP = find_spec("mcp_types") and find_spec("tenacity")


class AgentFrameworkAgent(AgentAdapter):
    supports = (
        "streaming",
        "concurrent-replies",
        "write-faults",
        "named-start",
        "typed-state",
        "cancel",
        "mcp",
    )
    lacks: Mapping[Ability, str] = {
        **({} if _HAS_MCP else {"mcp": "its MCP client needs mcp>=2.2 and tenacity"}),
        "kill-in-step": "a session is saved between runs; for crashes the docs refer to workflows "
        "and to Durable Task",
        "edited-arguments": "a call can only be approved or rejected",
        "breakpoint": "an agent pauses only for an approval",
        "sub-agent": "as_tool documents that an inner agent's approvals do not reach its caller",
        "fork": "a session store keeps no earlier state",
        "retries": "the docs leave retries to middleware of the application's own",
    }

    def __init__(self, per_call: bool = False) -> None:
        self.per_call = per_call

    def open(self, run: AgentRun) -> None:
        client = OpenAIChatCompletionClient("scripted", base_url=run.model_url, api_key="none")
        settings: dict[str, Any] = {"middleware": [_show_call_id]}
        if self.per_call:
            history = FileHistoryProvider(run.store / "history")
            watch_writes(run, history, "save_messages")
            settings["context_providers"] = [history]
            settings["require_per_service_call_history_persistence"] = True
        tools = [_mcp_tool(run.tools)] if run.mcp else [*map(_tool, run.tools)]
        self.agent = Agent(client, tools=tools, **settings)
        self.sessions = FileSessionStore(run.store)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, "*.json", damage, "state")

    async def start(self, run: AgentRun) -> Outcome:
        return await self._run(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._run(run, text)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        answers = [
            Content.from_dict(each.asked.address).to_function_approval_response(each.approved)
            for each in decisions
        ]
        return await self._run(run, Message("user", answers))

    async def _run(self, run: AgentRun, message: str | Message) -> Outcome:
        session = await self.sessions.get(run.id) or self.agent.create_session(session_id=run.id)
        if run.streaming:
            result = await self.agent.run(
                message, session=session, stream=True
            ).get_final_response()
        else:
            result = await self.agent.run(message, session=session)
        async with run.writing("set"):
            await self.sessions.set(run.id, session)
        requests: list[Any] = result.user_input_requests
        asked = [Asked(r.function_call.parse_arguments()["order"], r.to_dict()) for r in requests]
        return Parked(asked) if asked else Finished(None)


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
