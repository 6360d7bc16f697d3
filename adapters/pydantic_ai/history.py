"""Pydantic AI by itself. The application saves the messages in a file after each run."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic_ai import ModelMessagesTypeAdapter

from resume_conformance import Ability, AgentAdapter, AgentRun, Decision, Outcome
from resume_conformance.adapters.pydantic_ai import agent


class SavedHistory(AgentAdapter):
    supports = ("edited-arguments", "streaming")
    lacks: Mapping[Ability, str] = {
        "kill-in-step": "for crashes the docs refer to durable execution: see pydantic-ai/dbos",
        "sub-agent": agent.NO_SUB_AGENT,
        "breakpoint": "a run pauses only for deferred tools",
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

    async def _run(self, run: AgentRun, **given: Any) -> Outcome:
        saved = run.store / "messages.json"
        if saved.exists():
            given["message_history"] = ModelMessagesTypeAdapter.validate_json(saved.read_bytes())
        handler = agent.ignore_events if run.streaming else None
        result = await self.agent.run(**given, event_stream_handler=handler)
        saved.write_bytes(result.all_messages_json())
        return agent.outcome(result.output)
