"""Pydantic AI with its own `ConversationStore`, on SQLite."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from pydantic_ai import Conversation
from pydantic_ai_harness.conversation_store import SqliteConversationStore

from resume_conformance import (
    Ability,
    AgentRun,
    Asked,
    Damage,
    Outcome,
    damaged_json,
    rewrite_newest_row,
    watch_writes,
)
from resume_conformance.adapters.pydantic_ai.history import SavedHistory

_OF_A_STORE: tuple[Ability, ...] = ("named-start", "concurrent-replies", "write-faults")


class StoredConversation(SavedHistory):
    supports: Collection[Ability] = (*SavedHistory.supports, *_OF_A_STORE)
    lacks: Mapping[Ability, str] = {
        ability: reason
        for ability, reason in SavedHistory.lacks.items()
        if ability not in (*_OF_A_STORE, "fork")
    }

    def open(self, run: AgentRun) -> None:
        super().open(run)
        self.store = SqliteConversationStore(database=_database(run))
        watch_writes(run, self.store, "write_record")

    async def fork(self, run: AgentRun, asked: Asked) -> Outcome:
        """Goes back to the user's message, since a branch keeps no open requests."""
        ended = (await self._load(run))["conversation"]
        await self.store.branch(run.id, at=0, expected_revision=ended.revision)
        return await self.start(run)

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return rewrite_newest_row(
            _database(run),
            "conversation_messages",
            "message",
            lambda text: damaged_json(text, damage, "parts"),
        )

    async def _load(self, run: AgentRun) -> dict[str, Any]:
        stored = await self.store.load(run.id)
        return {"conversation": stored or Conversation(conversation_id=run.id)}

    async def _save(self, run: AgentRun, result: Any) -> None:
        await self.store.save(result)


def _database(run: AgentRun) -> Path:
    return run.store / "conversations.sqlite"
