"""Agent Framework's `Agent`, whose session goes to a `FileSessionStore` after each run."""

from collections.abc import Mapping, Sequence
from typing import Any

import agent_framework
from agent_framework import Message

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Damage,
    Decision,
    Outcome,
    damage_newest_file,
    watch_writes,
)
from resume_conformance.adapters.agent_framework import releases
from resume_conformance.adapters.agent_framework.agent_parts import (
    LACKS,
    answers,
    build_agent,
    outcome,
)
from resume_conformance.adapters.agent_framework.agent_workflow import AgentInWorkflow


class AgentFrameworkAgent(AgentAdapter):
    supports = (
        "streaming",
        "concurrent-replies",
        "write-faults",
        "named-start",
        "typed-state",
        "cancel",
        "mcp",
        "handoff",
    )
    lacks: Mapping[Ability, str] = {
        **LACKS,
        **releases.missing_session_store(),
        "kill-in-step": "a session is saved between runs; for crashes the docs refer to Durable "
        "Task, and to workflows: see agent-framework/agent-workflow",
        "fork": "a session store keeps no earlier state",
    }

    def __init__(self, per_call: bool = False) -> None:
        self.per_call = per_call

    def open(self, run: AgentRun) -> None:
        # A handoff exists only as a workflow, whose checkpoints hold the agents' sessions.
        self.team = AgentInWorkflow()
        if run.teammate:
            self.team.open(run)
            return
        settings: dict[str, Any] = {}
        if self.per_call:
            history = agent_framework.FileHistoryProvider(run.store / "history")
            watch_writes(run, history, "save_messages")
            settings["context_providers"] = [history]
            settings["require_per_service_call_history_persistence"] = True
        self.agent = build_agent(run, run.tools, **settings)
        self.sessions = releases.session_store(run.store)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, "*.json", damage, "state")

    async def start(self, run: AgentRun) -> Outcome:
        if run.teammate:
            return await self.team.start(run)
        return await self._run(run, run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._run(run, text)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        if run.teammate:
            return await self.team.decide(run, decisions)
        return await self._run(run, Message("user", [*answers(decisions).values()]))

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
        return outcome(run, {str(each.id): each for each in result.user_input_requests})
