"""Pydantic AI by itself. The application saves the messages in a file after each run."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_ai import ModelMessagesTypeAdapter

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Damage,
    Decision,
    Outcome,
    damage_newest_file,
)
from resume_conformance.adapters.pydantic_ai import agent

MESSAGES = "messages.json"


class SavedHistory(AgentAdapter):
    supports = ("edited-arguments", "streaming", "typed-state", "cancel")
    lacks: Mapping[Ability, str] = {
        "kill-in-step": "for crashes the docs refer to durable execution: see pydantic-ai/dbos",
        **agent.LACKS,
        "retries": "a failed model request is retried only by its HTTP client",
        "named-start": "storage is left to the application",
        "concurrent-replies": "storage is left to the application",
        "write-faults": "storage is left to the application",
    }

    def open(self, run: AgentRun) -> None:
        self.agent = agent.agent(run, [agent.tool(each, each.acall) for each in run.tools])

    async def start(self, run: AgentRun) -> Outcome:
        return await self._run(run, user_prompt=run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._run(run, user_prompt=text)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        return await self._run(run, deferred_tool_results=agent.answers(decisions))

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, MESSAGES, damage, -1, "parts")

    async def _run(self, run: AgentRun, **given: Any) -> Outcome:
        saved = run.store / MESSAGES
        if saved.exists():
            given["message_history"] = ModelMessagesTypeAdapter.validate_json(saved.read_bytes())
        handler = agent.ignore_events if run.streaming else None
        result = await self.agent.run(**given, event_stream_handler=handler)
        saved.write_bytes(result.all_messages_json())
        return agent.outcome(result.output)
