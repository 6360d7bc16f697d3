"""An AutoGen team that survives crashes, duplicate answers and races. Copy this file.

    team = Swarm(agents, termination_condition=HandoffTermination("user") | done, max_turns=1)
    saved = SavedTeam(team, agents, Path("order-1.json"))
    question = await saved.start(TextMessage(source="user", content="Refund order 1."))
    await saved.answer(question.id, HandoffMessage(source="user", target="clerk", content="yes"))

`agents` includes those of inner teams. A GraphFlow with a loop still ends early, so use a Swarm for
that. The lock is a file, so it holds on one machine. Calls still need idempotency keys.
"""

import asyncio
import fcntl
import json
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from autogen_agentchat.base import ChatAgent, Response, Team
from autogen_agentchat.messages import BaseChatMessage, HandoffMessage, MessageFactory


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


@dataclass
class Record:
    team: Any
    """The team's state before this turn."""
    task: Any = None
    responses: dict[str, Any] = field(default_factory=dict)
    """What each agent has said in this turn, and its state afterwards."""
    stopped_on: Any = None
    """The last message, once the team has ended or waits for the user."""


class SavedTeam:
    """Each method returns the last message. A handoff to the user is a question."""

    def __init__(
        self, team: Team, agents: Iterable[ChatAgent], path: Path, types: Any = ()
    ) -> None:
        """`types` are the team's `custom_message_types`."""
        self._team, self._path = team, path
        self._messages = MessageFactory()
        for kind in types:
            self._messages.register(kind)
        for agent in agents:
            self._remember(agent)

    async def start(self, task: BaseChatMessage) -> Any:
        async with self._locked():
            return await self._run(Record(None, task.dump()))

    async def recover(self) -> Any:
        async with self._locked():
            return await self._run(Record(**json.loads(self._path.read_text())))

    async def answer(self, question_id: str, answer: BaseChatMessage) -> Any:
        async with self._locked():
            record = Record(**json.loads(self._path.read_text()))
            last = record.stopped_on and self._messages.create(record.stopped_on)
            if not isinstance(last, HandoffMessage) or last.id != question_id:
                raise QuestionNotOpen(question_id)
            return await self._run(Record(record.team, answer.dump()))

    async def _run(self, record: Record) -> Any:
        if record.team:
            await self._team.load_state(record.team)
        self._save(record)
        while not record.stopped_on:
            self._calls: Counter[str] = Counter()
            task: Any = record.task and self._messages.create(record.task)
            result = await self._team.run(task=task)
            record = Record(await self._team.save_state())
            # A result says only in words why the team stopped.
            if not (result.stop_reason or "").startswith("Maximum number of turns"):
                record.stopped_on = result.messages[-1].dump()
            self._save(record)
        return self._messages.create(record.stopped_on)

    def _remember(self, agent: ChatAgent) -> None:
        """When a turn is run again, an agent that had finished repeats what it said."""
        speak = agent.on_messages_stream

        async def speak_once(*args: Any) -> AsyncIterator[Any]:
            self._calls[agent.name] += 1
            call = f"{agent.name}:{self._calls[agent.name]}"
            if call in self._record.responses:
                message, state = self._record.responses[call]
                await agent.load_state(state)
                said: Any = self._messages.create(message)
                yield Response(chat_message=said)
                return
            async for item in speak(*args):
                if isinstance(item, Response):
                    state = await agent.save_state()
                    self._record.responses[call] = item.chat_message.dump(), state
                    self._save(self._record)
                yield item

        vars(agent)["on_messages_stream"] = speak_once

    def _save(self, record: Record) -> None:
        self._record, draft = record, Path(f"{self._path}.draft")
        draft.write_text(json.dumps(vars(record)))
        draft.replace(self._path)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        # The system releases this lock when its process dies.
        with Path(f"{self._path}.lock").open("w") as file:
            while not _try_lock(file):
                await asyncio.sleep(0.05)
            yield


def _try_lock(file: Any) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
