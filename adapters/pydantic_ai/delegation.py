"""A sub-agent whose approvals reach the outer agent's caller. It needs pydantic-ai-harness."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic_ai import DeferredToolRequests, DeferredToolResults
from pydantic_ai_harness.sub_agents import (
    SubAgent,
    SubAgents,
    delegated_requests,
    delegated_results,
)

from resume_conformance.adapters.pydantic_ai.agent import Agent

_REQUESTS = TypeAdapter(DeferredToolRequests)


class StateFiles:
    """A `DeferredStateStore`. The only one that comes with it keeps states in memory."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    async def save(self, state_id: str, state: bytes) -> None:
        (self._folder / state_id).write_bytes(state)

    async def take(self, state_id: str) -> bytes | None:
        try:
            taken = (self._folder / state_id).rename(self._folder / f"{state_id}.taken")
        except FileNotFoundError:
            return None
        return taken.read_bytes()


class Delegation:
    def __init__(self, inner: Agent, name: str, folder: Path) -> None:
        self.capability: Any = SubAgents(
            agents=[SubAgent(inner, name=name)],
            tool_name=name,
            forward_deferred_calls=True,
            deferred_state_store=StateFiles(folder),
        )
        self._names = [name]
        self._waiting = folder / "requests.json"

    def inner_requests(self, outer: DeferredToolRequests) -> DeferredToolRequests:
        self._waiting.write_bytes(_REQUESTS.dump_json(outer))
        return delegated_requests(outer, tool_names=self._names)

    def outer_results(self, inner: DeferredToolResults) -> DeferredToolResults:
        outer = _REQUESTS.validate_json(self._waiting.read_bytes())
        return delegated_results(outer, inner, tool_names=self._names)
