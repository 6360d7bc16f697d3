"""An Agno `Agent` or `Team` on `SqliteDb`, with its session's history in the context."""

from collections.abc import Awaitable, Mapping, Sequence
from typing import Any

from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai import OpenAIChat
from agno.run.agent import RunCancelledEvent, RunErrorEvent
from agno.run.base import RunStatus
from agno.run.requirement import RunRequirement
from agno.team import Team
from agno.tools import tool
from agno.tools.function import FunctionCall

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
from resume_conformance.adapters.agno import releases

_Ending = Outcome | Awaitable[Outcome]


class AgnoAgent(AgentAdapter):
    supports = (
        "streaming",
        "concurrent-replies",
        "write-faults",
        "named-start",
        "typed-state",
        "retries",
        "cancel",
        "sub-agent",
        "handoff",
        "mcp",
    )
    lacks: Mapping[Ability, str] = {
        "edited-arguments": "a requirement can only be confirmed or rejected",
        "breakpoint": "a run pauses only for a tool's requirement",
        **releases.LACKS,
    }

    def __init__(self, **saving: Any) -> None:
        self.saving = saving

    def open(self, run: AgentRun) -> None:
        db = SqliteDb(db_file=str(run.store / "agno.db"))
        watch_writes(run, db, *releases.WRITES)
        settings: dict[str, Any] = {
            "id": "agent",
            "db": db,
            "session_id": run.id,
            "add_history_to_context": True,
            "retries": 3 if run.retries else 0,
            "delay_between_retries": 0,
            **_basics(run, run.tools),
            **self.saving,
        }
        self.agent: Any
        if second := run.sub_agent or run.teammate:
            member = Agent(id=second.name, role=second.description, **_basics(run, second.tools))
            # The leader gives the member's answer as its own, or goes on from it.
            self.agent = Team(members=[member], respond_directly=bool(run.teammate), **settings)
        else:
            self.agent = Agent(**settings)

    def start(self, run: AgentRun) -> _Ending:
        return self._call(run, "run", run.message, run_id=run.id)

    def send_message(self, run: AgentRun, text: str) -> _Ending:
        return self._call(run, "run", text)

    def recover(self, run: AgentRun) -> _Ending:
        last = self.agent.get_last_run_output(run.id)
        if last and last.is_paused:  # The docs recover only a run that was at work.
            return _outcome(last)
        return self._call(run, "continue_run", run_id=last.run_id if last else run.id)

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> _Ending:
        paused = decisions[0].asked.address
        requirements = [RunRequirement.from_dict(each) for each in paused["requirements"]]
        by_id: dict[str, Any] = {each.id: each for each in requirements}
        for decision in decisions:
            requirement = by_id[decision.asked.address["id"]]
            requirement.confirm() if decision.approved else requirement.reject()
        return self._call(run, "continue_run", run_id=paused["run"], requirements=requirements)

    def fork(self, run: AgentRun, asked: Asked) -> _Ending:
        given = {"run_id": asked.address["run"], "continue_from": "last_user", "fork": True}
        return self._call(run, "continue_run", **given)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        def rewrite(text: str) -> str:
            return damaged_json(text, damage, "messages")

        return rewrite_newest_row(run.store / "agno.db", *releases.RUNS, rewrite)

    def _call(self, run: AgentRun, method: str, *given: Any, **more: Any) -> _Ending:
        if run.mcp:  # Its MCP client works only under the async API.
            return _later(getattr(self.agent, f"a{method}")(*given, **more))
        streaming = {"stream": True, "yield_run_output": True} if run.streaming else {}
        return _outcome(getattr(self.agent, method)(*given, **more, **streaming))


def _basics(run: AgentRun, tools: Sequence[Tool]) -> dict[str, Any]:
    return {
        "model": OpenAIChat(id="scripted", base_url=run.model_url, api_key="none"),
        "tools": [_mcp_tools(tools)] if run.mcp else [*map(_tool, tools)],
        "telemetry": False,
    }


async def _later(result: Awaitable[Any]) -> Outcome:
    return _outcome(await result)


def _outcome(result: Any) -> Outcome:
    output = result if hasattr(result, "status") else list(result)[-1]
    if isinstance(output, RunErrorEvent | RunCancelledEvent):
        return Failed(f"{output.event}: {output.content}")
    if output.status in (RunStatus.error, RunStatus.cancelled):
        return Failed(f"{output.status.value}: {output.content}")
    if not output.is_paused:
        return Finished(None)
    if not output.active_requirements:
        return Failed("the run is paused, and has no requirement to answer")
    # As in the docs, the caller keeps the paused run's requirements, and hands all of them back.
    paused = {"run": output.run_id, "requirements": [r.to_dict() for r in output.requirements]}
    return Parked(
        [
            Asked(each.tool_execution.tool_args["order"], paused | {"id": each.id})
            for each in output.active_requirements
        ]
    )


def _mcp_tools(tools: Sequence[Tool]) -> Any:
    from agno.tools.mcp import MCPTools

    from resume_conformance.adapters.mcp_server import serve_over_mcp

    gated = [each.name for each in tools if each.needs_approval]
    url = serve_over_mcp(tools)
    return MCPTools(url=url, transport="streamable-http", requires_confirmation_tools=gated)


def _tool(given: Tool) -> Any:
    def call(order: str, fc: FunctionCall) -> str:
        return given.call(order, fc.call_id or "")

    how: Any = {"description": given.description, "requires_confirmation": given.needs_approval}
    return tool(name=given.name, **how)(call)
