"""Google's ADK: a resumable `App` on `SqliteSessionService`."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from google.adk.agents import LlmAgent, RunConfig
from google.adk.agents.run_config import StreamingMode  # type: ignore[attr-defined]
from google.adk.apps import App, ResumabilityConfig
from google.adk.events import Event
from google.adk.runners import Runner
from google.adk.sessions.sqlite_session_service import SqliteSessionService
from google.adk.tools.function_tool import FunctionTool
from google.adk.tools.tool_context import ToolContext
from google.genai.types import FunctionResponse, Part, UserContent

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
    damaged_json,
    rewrite_newest_row,
    watch_writes,
)
from resume_conformance.adapters.google_adk import releases

DATABASE = "sessions.sqlite"
CONFIRMATION = "adk_request_confirmation"


class ADKAgent(AgentAdapter):
    supports = (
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
        "edited-arguments",
    )
    lacks: Mapping[Ability, str] = {
        **({} if find_spec("mcp") else {"mcp": "it needs the mcp package"}),
        **releases.LACKS,
        "breakpoint": "an agent pauses only for a tool's confirmation or result",
    }

    def open(self, run: AgentRun) -> None:
        inner = []
        if sub := run.sub_agent:
            inner = [
                _agent(run, sub.name, sub.tools, description=sub.description, mode="single_turn")
            ]
        if mate := run.teammate:
            inner = [_agent(run, mate.name, mate.tools, description=mate.description)]
        retries = releases.retry_settings() if run.retries else {}
        agent = _agent(run, "agent", run.tools, sub_agents=inner, **retries)
        resumable = ResumabilityConfig(is_resumable=True)
        self.sessions = SqliteSessionService(str(run.store / DATABASE))
        watch_writes(run, self.sessions, "append_event")
        app = App(name="app", root_agent=agent, resumability_config=resumable)
        self.runner = Runner(app=app, session_service=self.sessions)

    async def start(self, run: AgentRun) -> Outcome:
        await self.sessions.create_session(app_name="app", user_id="u", session_id=run.id)
        return await self.send_message(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._run(run, new_message=UserContent(text))

    async def recover(self, run: AgentRun) -> Outcome:
        saved = await self._saved_events(run)
        return await self._run(run, invocation_id=saved[-1].invocation_id if saved else None)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        message = UserContent([_answer(decision) for decision in decisions])
        invocation = decisions[0].asked.address["invocation"]
        return await self._run(run, new_message=message, invocation_id=invocation)

    async def fork(self, run: AgentRun, asked: Asked) -> Outcome:
        """A rewind undoes whole invocations, so the message that led to the call is sent again."""
        invocation = asked.address["invocation"]
        await self.runner.rewind_async(
            user_id="u", session_id=run.id, rewind_before_invocation_id=invocation
        )
        return await self.send_message(run, run.message)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        def rewrite(event: str) -> str:
            return damaged_json(event, damage, fields=["content"])

        return rewrite_newest_row(run.store / DATABASE, "events", "event_data", rewrite)

    async def _run(self, run: AgentRun, **given: Any) -> Outcome:
        mode = StreamingMode.SSE if run.streaming else StreamingMode.NONE
        given["run_config"] = RunConfig(streaming_mode=mode)
        events = [e async for e in self.runner.run_async(user_id="u", session_id=run.id, **given)]
        # An error that a retry got past is among the events too.
        news = [event for event in events if event.error_code or event.content]
        if news and news[-1].error_code:
            return Failed(f"{news[-1].error_code}: {news[-1].error_message}")
        asked = _open_confirmations(await self._saved_events(run))
        return Parked(asked) if asked else Finished(None)

    async def _saved_events(self, run: AgentRun) -> list[Event]:
        session = await self.sessions.get_session(app_name="app", user_id="u", session_id=run.id)
        return session.events if session else []


def _open_confirmations(events: Sequence[Event]) -> list[Asked]:
    """A request is shown once, so those that are still open are found in the session."""
    answered = {answer.id for event in events for answer in event.get_function_responses()}
    return [
        Asked(
            call.args["originalFunctionCall"]["args"]["order"],
            {"call": call.id, "invocation": event.invocation_id},
        )
        for event in events
        for call in event.get_function_calls()
        if call.name == CONFIRMATION and call.args and call.id not in answered
    ]


def _agent(run: AgentRun, name: str, tools: Sequence[Tool], **settings: Any) -> LlmAgent:
    model = releases.model_at(run.model_url)
    offered: list[Any] = _mcp_toolsets(tools) if run.mcp else [*map(_tool, tools)]
    return LlmAgent(name=name, model=model, tools=offered, **settings)


def _mcp_toolsets(tools: Sequence[Tool]) -> list[Any]:
    # ADK does not need the mcp package until here.
    from google.adk.tools.mcp_tool.mcp_session_manager import StreamableHTTPConnectionParams
    from google.adk.tools.mcp_tool.mcp_toolset import McpToolset

    from resume_conformance.adapters.mcp_server import serve_over_mcp

    server = StreamableHTTPConnectionParams(url=serve_over_mcp(tools))
    return [
        McpToolset(
            connection_params=server, tool_filter=[t.name], require_confirmation=t.needs_approval
        )
        for t in tools
    ]


def _tool(given: Tool) -> FunctionTool:
    async def call(order: str, tool_context: ToolContext) -> str:
        if (confirmation := tool_context.tool_confirmation) and confirmation.payload:
            order = confirmation.payload["order"]
        return await given.acall(order, tool_context.function_call_id or "")

    call.__name__, call.__doc__ = given.name, given.description
    return FunctionTool(call, require_confirmation=given.needs_approval)


def _answer(decision: Decision) -> Part:
    call = decision.asked.address["call"]
    answer: dict[str, Any] = {"confirmed": decision.approved}
    if decision.edited is not None:
        answer["payload"] = {"order": decision.edited}
    return Part(function_response=FunctionResponse(id=call, name=CONFIRMATION, response=answer))
