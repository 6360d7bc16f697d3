"""A conversational CrewAI `Agent`, whose session is a Flow with `@persist`."""

from collections.abc import Mapping
from typing import Any

from crewai import Agent
from crewai.flow.persistence import SQLiteFlowPersistence, persist

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Finished,
    Outcome,
    watch_writes,
)
from resume_conformance.adapters.crewai.agent import CheckpointedAgent, OrderTool, clerk
from resume_conformance.adapters.crewai.data_folder import keep_data_in_store

_HAS_APPROVALS = "tools_requiring_approval" in Agent.model_fields
_NOT_DRIVEN = "this release has `tools_requiring_approval`, which the adapter does not drive"


class Conversation(AgentAdapter):
    supports = ("streaming", "write-faults", "typed-state", "retries", "mcp", "cancel")
    lacks: Mapping[Ability, str] = {
        "questions": _NOT_DRIVEN if _HAS_APPROVALS else CheckpointedAgent.lacks["questions"],
        "handoff": CheckpointedAgent.lacks["handoff"],
        "kill-in-step": "a session has no call that goes on with a turn that was cut short",
    }

    def open(self, run: AgentRun) -> None:
        keep_data_in_store(run)
        watch_writes(run, SQLiteFlowPersistence, "save_state")
        OrderTool.bodies = {tool.name: tool for tool in run.tools}
        in_memory: Any = type(clerk(run, conversational=True).as_flow())

        @persist()
        class Session(in_memory):  # type: ignore[misc]
            pass

        self.session = Session()

    def start(self, run: AgentRun) -> Outcome:
        return self.send_message(run, run.message)

    def send_message(self, run: AgentRun, text: str) -> Outcome:
        self.session.handle_turn(text, session_id=run.id)
        return Finished(None)
