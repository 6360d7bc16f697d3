"""Agent Framework's `Agent`, whose session goes to a `FileSessionStore` after each run."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from agent_framework import (
    Agent,
    Content,
    FileSessionStore,
    FunctionInvocationContext,
    FunctionTool,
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
    Decision,
    Finished,
    Outcome,
    Parked,
    Tool,
)


class AgentFrameworkAgent(AgentAdapter):
    supports = ("streaming", "concurrent-replies", "write-faults", "named-start")
    lacks: Mapping[Ability, str] = {
        "kill-in-step": "a session is saved between runs; for crashes the docs refer to workflows "
        "and to Durable Task",
        "edited-arguments": "a call can only be approved or rejected",
        "breakpoint": "an agent pauses only for an approval",
        "sub-agent": "as_tool documents that an inner agent's approvals do not reach its caller",
    }

    def open(self, run: AgentRun) -> None:
        client = OpenAIChatCompletionClient("scripted", base_url=run.model_url, api_key="none")
        self.agent = Agent(client, tools=[*map(_tool, run.tools)], middleware=[_show_call_id])
        self.sessions = FileSessionStore(run.store)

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
        session = await self.sessions.get(run.id) or self.agent.create_session()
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


def _tool(given: Tool) -> FunctionTool:
    async def call(order: str, context: FunctionInvocationContext) -> str:
        return await given.acall(order, context.metadata.get("call_id", ""))

    mode: Any = "always_require" if given.needs_approval else "never_require"
    return tool(call, name=given.name, description=given.description, approval_mode=mode)
