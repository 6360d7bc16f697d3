"""AutoGen's persistence recipe: run one turn, save the team's state, and load it to go on."""

import json
from collections.abc import Mapping
from pathlib import Path

from autogen_agentchat.base import Team
from autogen_agentchat.messages import BaseChatMessage, HandoffMessage, TextMessage

from resume_conformance import Ability, Adapter, Asked, Finished, Outcome, Parked, Run
from resume_conformance.adapters.autogen.agents import REPLY_TO, USER, Messages, state_in

_OWN_STORAGE = "AutoGen hands its state to the application, which owns the storage"
_NO_HISTORY = "AutoGen keeps no earlier states to go back to; that is left to the application"
# A TaskResult tells why the team stopped only in words.
_TURN_OVER = "Maximum number of turns"


class TurnByTurn(Adapter):
    """Drives a team that has `max_turns=1`, since AutoGen warns against saving a running one."""

    lacks: Mapping[Ability, str] = {
        "questions-at-once": "an agent hands off to the user with one message, and the team stops",
        "dynamic-fan-out": "a team's participants and edges are fixed when it is built",
        "breakpoint": "a team stops after a message, and never before an agent",
        "named-start": "a run has no id, so a second start is another run",
        "fork": _NO_HISTORY,
        "fork-with-answer": _NO_HISTORY,
        "write-faults": _OWN_STORAGE,
        "damage-store": _OWN_STORAGE,
        "erase-store": _OWN_STORAGE,
        "concurrent-replies": _OWN_STORAGE,
        "concurrent-recovery": _OWN_STORAGE,
    }

    def team(self, run: Run, messages: Messages) -> Team:
        raise NotImplementedError

    def open(self, run: Run) -> None:
        self._team = self.team(run, Messages(run))

    async def start(self, run: Run) -> Outcome:
        return await self._take_turns(run, TextMessage(source=USER, content="Begin."))

    async def recover(self, run: Run) -> Outcome:
        await self._load(run)
        return await self._take_turns(run, None)

    async def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        await self._load(run)
        task = HandoffMessage(source=USER, target=asked.address, content=answer)
        return await self._take_turns(run, task)

    async def _load(self, run: Run) -> None:
        await self._team.load_state(json.loads(_state_file(run).read_text()))

    async def _take_turns(self, run: Run, task: BaseChatMessage | None) -> Outcome:
        while True:
            result = await self._team.run(task=task)
            _state_file(run).write_text(json.dumps(await self._team.save_state()))
            if not (result.stop_reason or "").startswith(_TURN_OVER):
                break
            task = None
        last = result.messages[-1] if result.messages else None
        if isinstance(last, HandoffMessage) and last.target == USER:
            return Parked([Asked(last.content, last.metadata[REPLY_TO])])
        return Finished(state_in(last) or None)


def _state_file(run: Run) -> Path:
    return run.store / "team_state.json"
