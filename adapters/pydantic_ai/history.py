"""Pydantic AI by itself. The application saves the messages in a file after each run."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from pydantic_ai import ModelMessagesTypeAdapter

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Damage,
    Decision,
    Outcome,
    Tool,
    damage_newest_file,
)
from resume_conformance.adapters.pydantic_ai import agent, releases

MESSAGES = "messages.json"
_DELEGATION = releases.find(f"{__package__}.delegation:Delegation")
_NO_DELEGATION = "it needs pydantic-ai-harness>=0.75"
_OWN_FILE = "the file of messages is the application's: see pydantic-ai/store"


class SavedHistory(AgentAdapter):
    supports: Collection[Ability] = (
        "edited-arguments",
        "streaming",
        "typed-state",
        "cancel",
        "mcp",
        "retries",
        "sub-agent",
    )
    lacks: Mapping[Ability, str] = {
        "kill-in-step": "for crashes the docs refer to durable execution: see pydantic-ai/dbos",
        **agent.LACKS,
        **releases.lacks_without(_DELEGATION, "sub-agent", _NO_DELEGATION),
        **releases.lacks_without(
            releases.RETRIES, "retries", "in this release only the HTTP client retries a request"
        ),
        "named-start": _OWN_FILE,
        "concurrent-replies": _OWN_FILE,
        "write-faults": _OWN_FILE,
    }

    def open(self, run: AgentRun) -> None:
        settings: dict[str, Any] = {}
        self.delegation = None
        if sub := run.sub_agent:
            self.delegation = _DELEGATION(_agent(run, sub.tools), sub.name, run.store)
            settings["capabilities"] = [self.delegation.capability]
        if run.retries:
            retries = releases.RETRIES(max_attempts=4, initial_delay=0)
            settings.setdefault("capabilities", []).append(retries)
        self.agent = _agent(run, run.tools, **settings)

    async def start(self, run: AgentRun) -> Outcome:
        return await self._run(run, user_prompt=run.message)

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._run(run, user_prompt=text)

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        results = agent.answers(decisions)
        if self.delegation:
            results = self.delegation.outer_results(results)
        return await self._run(run, deferred_tool_results=results)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest_file(run.store, MESSAGES, damage, -1, "parts")

    async def _run(self, run: AgentRun, **given: Any) -> Outcome:
        handler = agent.ignore_events if run.streaming else None
        result = await self.agent.run(
            **given, **await self._load(run), event_stream_handler=handler
        )
        await self._save(run, result)
        if self.delegation and not isinstance(result.output, str):
            return agent.outcome(self.delegation.inner_requests(result.output))
        return agent.outcome(result.output)

    async def _load(self, run: AgentRun) -> dict[str, Any]:
        """The arguments that give a run what came before it."""
        saved = run.store / MESSAGES
        if not saved.exists():
            return {}
        return {"message_history": ModelMessagesTypeAdapter.validate_json(saved.read_bytes())}

    async def _save(self, run: AgentRun, result: Any) -> None:
        (run.store / MESSAGES).write_bytes(result.all_messages_json())


def _agent(run: AgentRun, tools: Sequence[Tool], **settings: Any) -> agent.Agent:
    return agent.agent(run, [agent.tool(each, each.acall) for each in tools], **settings)
