"""Runs the scenarios through `recipe.py`."""

from collections.abc import Iterator
from typing import Any

from autogen_agentchat.base import ChatAgent, Team
from autogen_agentchat.messages import HandoffMessage, TextMessage

from resume_conformance import Ability, Asked, Finished, Outcome, Parked, Run
from resume_conformance.adapters.autogen import recipe
from resume_conformance.adapters.autogen.agents import REPLY_TO, USER, Messages, state_in
from resume_conformance.adapters.autogen.graph_flow import GraphFlowAdapter
from resume_conformance.adapters.autogen.handoffs import HandoffAdapter
from resume_conformance.adapters.autogen.turns import TurnByTurn

# The recipe has a store and a lock of its own, so it answers for these too.
_ALSO: tuple[Ability, ...] = ("concurrent-replies", "concurrent-recovery", "named-start")


class _WithRecipe(TurnByTurn):
    def __init__(self) -> None:
        self.supports = (*self.supports, *_ALSO)
        self.lacks = {k: why for k, why in self.lacks.items() if k not in (*_ALSO, "erase-store")}

    def open(self, run: Run) -> None:
        messages = Messages(run)
        team = self.team(run, messages)
        path = run.store / "team.json"
        self._saved = recipe.SavedTeam(team, _agents(team), path, messages.types)

    async def start(self, run: Run) -> Outcome:
        return _outcome(await self._saved.start(TextMessage(source=USER, content="Begin.")))

    async def recover(self, run: Run) -> Outcome:
        return _outcome(await self._saved.recover())

    async def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        question_id, taker = asked.address
        message = HandoffMessage(source=USER, target=taker, content=answer)
        return _outcome(await self._saved.answer(question_id, message))


class TeamWithRecipe(_WithRecipe, HandoffAdapter):
    pass


class GraphFlowWithRecipe(_WithRecipe, GraphFlowAdapter):
    pass


def _agents(team: Any) -> Iterator[ChatAgent]:
    for member in team._participants:
        yield from _agents(member) if isinstance(member, Team) else [member]


def _outcome(last: Any) -> Outcome:
    if isinstance(last, HandoffMessage) and last.target == USER:
        return Parked([Asked(last.content, [last.id, last.metadata[REPLY_TO]])])
    return Finished(state_in(last) or None)
