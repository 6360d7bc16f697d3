"""An Agno `Agent` on `SqliteDb`, with its session's history in the context."""

from collections.abc import Mapping, Sequence
from typing import Any

from agno.agent import Agent
from agno.db.sqlite import SqliteDb
from agno.models.openai import OpenAIChat
from agno.run.agent import RunCancelledEvent, RunErrorEvent
from agno.run.base import RunStatus
from agno.run.requirement import RunRequirement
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

_IN_A_TEAM = "an Agent reaches another only as a member of a Team, which has no row"


class AgnoAgent(AgentAdapter):
    supports = (
        "streaming",
        "concurrent-replies",
        "write-faults",
        "named-start",
        "typed-state",
        "retries",
        "cancel",
    )
    lacks: Mapping[Ability, str] = {
        "edited-arguments": "a requirement can only be confirmed or rejected",
        "breakpoint": "a run pauses only for a tool's requirement",
        "sub-agent": _IN_A_TEAM,
        "handoff": _IN_A_TEAM,
        "mcp": "MCPTools needs the async API, and this row uses the sync one",
    }

    def __init__(self, checkpoint: Any) -> None:
        self.checkpoint = checkpoint

    def open(self, run: AgentRun) -> None:
        db = SqliteDb(db_file=str(run.store / "agno.db"))
        watch_writes(run, db, "upsert_session", "upsert_run")
        self.agent = Agent(
            id="agent",
            model=OpenAIChat(id="scripted", base_url=run.model_url, api_key="none"),
            tools=[*map(_tool, run.tools)],
            db=db,
            session_id=run.id,
            add_history_to_context=True,
            checkpoint=self.checkpoint,
            retries=3 if run.retries else 0,
            delay_between_retries=0,
            telemetry=False,
        )

    def start(self, run: AgentRun) -> Outcome:
        return _outcome(self.agent.run(run.message, run_id=run.id, **_streaming(run)))

    def send_message(self, run: AgentRun, text: str) -> Outcome:
        return _outcome(self.agent.run(text, **_streaming(run)))

    def recover(self, run: AgentRun) -> Outcome:
        last = self.agent.get_last_run_output(run.id)
        if last and last.is_paused:  # The docs recover only a run that was at work.
            return _outcome(last)
        run_id = last.run_id if last else run.id
        return _outcome(self.agent.continue_run(run_id=run_id, **_streaming(run)))

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        paused = decisions[0].asked.address
        requirements = [RunRequirement.from_dict(each) for each in paused["requirements"]]
        by_id: dict[str, Any] = {each.id: each for each in requirements}
        for decision in decisions:
            requirement = by_id[decision.asked.address["id"]]
            requirement.confirm() if decision.approved else requirement.reject()
        given = {"run_id": paused["run"], "requirements": requirements} | _streaming(run)
        return _outcome(self.agent.continue_run(**given))

    def fork(self, run: AgentRun, asked: Asked) -> Outcome:
        given = {"run_id": asked.address["run"], "continue_from": "last_user", "fork": True}
        return _outcome(self.agent.continue_run(**given))

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        def rewrite(text: str) -> str:
            return damaged_json(text, damage, "messages")

        return rewrite_newest_row(run.store / "agno.db", "agno_runs", "run_data", rewrite)


def _streaming(run: AgentRun) -> dict[str, Any]:
    return {"stream": True, "yield_run_output": True} if run.streaming else {}


def _outcome(result: Any) -> Outcome:
    output = result if hasattr(result, "status") else list(result)[-1]
    if isinstance(output, RunErrorEvent | RunCancelledEvent):
        return Failed(f"{output.event}: {output.content}")
    if output.status in (RunStatus.error, RunStatus.cancelled):
        return Failed(f"{output.status.value}: {output.content}")
    if not output.is_paused:
        return Finished(None)
    # As in the docs, the caller keeps the paused run's requirements, and hands all of them back.
    paused = {"run": output.run_id, "requirements": [r.to_dict() for r in output.requirements]}
    return Parked(
        [
            Asked(each.tool_execution.tool_args["order"], paused | {"id": each.id})
            for each in output.active_requirements
        ]
    )


def _tool(given: Tool) -> Any:
    def call(order: str, fc: FunctionCall) -> str:
        return given.call(order, fc.call_id or "")

    how: Any = {"description": given.description, "requires_confirmation": given.needs_approval}
    return tool(name=given.name, **how)(call)
