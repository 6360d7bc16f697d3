"""Plays the model of a sweep from the config's script."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from resume_conformance.harness.mock import model
from resume_conformance.harness.mock.content import document_of
from resume_conformance.harness.mock.request import Request
from resume_conformance.harness.mock.routes import ModelTurn, ToolCall

_ADDED_WORDS = ", as I understand it"


class Script:
    """Turns are known by their number in the config. Those in `reworded` get other words."""

    def __init__(self, turns: Sequence[ModelTurn]) -> None:
        self.played: set[int] = set()
        self.reworded: set[int] = set()
        self.turns: list[ModelTurn] = []
        self._in_order: list[int] = []
        # By each call's id, how many turns in order had been played with it.
        self._issued: dict[str, int] = {}
        self._merged: set[str] = set()
        self._scripted: Counter[str] = Counter()
        for turn in turns:
            self.add(turn)

    def add(self, turn: ModelTurn) -> None:
        self.turns.append(turn)
        self._in_order += [] if turn.contains else [len(self.turns)]
        self._scripted.update(map(_signature, turn.tools))

    def ends_in_tools(self) -> bool:
        return any(self.turns[number - 1].tools for number in self._in_order[-1:])

    def play(self, request: Request, asked: model.Conversation) -> Literal["", "ended", "repeats"]:
        """Make it a call that is known by its turn and may be repeated. Returns what the script
        got wrong, and the request then gets a 400."""
        number, turn = self._turn_for(request, asked)
        request.label, request.kind = f"model {number}", "repeatable"
        request.key, request.fields = "", {}
        if asked.unpaired or not turn:
            return "" if asked.unpaired else "ended"
        made = Counter(map(_signature, asked.calls))
        if turn.tools and all(made[s] >= self._scripted[s] for s in map(_signature, turn.tools)):
            return "repeats"
        request.reply = self._reply(number, turn, request, asked)
        return ""

    def following(self, number: int) -> int:
        """The turn that this one can be merged with, or 0."""
        pair = [n for n in self._in_order if n >= number][:2]
        fits = pair[1:] and pair[0] == number and all(self.turns[n - 1].tools for n in pair)
        return pair[1] if fits else 0

    def merge(self, request: Request, number: int) -> None:
        assert request.reply and request.conversation
        later = self.following(number)
        calls = self._reply(later, self.turns[later - 1], request, request.conversation).calls
        self._merged.update(call.id for call in calls)
        request.reply = model.Reply(request.reply.text, request.reply.calls + calls)

    def _turn_for(
        self, request: Request, asked: model.Conversation
    ) -> tuple[int, ModelTurn | None]:
        """Past the end, a last `say` is said again."""
        for number, turn in enumerate(self.turns, 1):
            if turn.contains and any(turn.contains in text for text in request.fields.values()):
                return number, turn
        # A client may join several steps in one message, and then only the ids tell.
        ids = [call.id for call in asked.calls]
        counted = asked.turns + any(id_ in self._merged for id_ in ids)
        played = max([counted, *(self._issued.get(id_, 0) for id_ in ids)])
        if played < len(self._in_order):
            return self._in_order[played], self.turns[self._in_order[played] - 1]
        last = [self.turns[number - 1] for number in self._in_order[-1:]]
        number = len(self.turns) + played - len(self._in_order) + 1
        return number, next((turn for turn in last if not turn.tools), None)

    def _reply(
        self, number: int, turn: ModelTurn, request: Request, asked: model.Conversation
    ) -> model.Reply:
        def worded(value: Any) -> Any:
            prompt = request.body.decode(errors="replace")
            return reworded(value, prompt) if number in self.reworded else value

        self.played.add(number)
        calls = [
            model.ToolUse(model.new_call_id(asked.api), t.name, worded(t.arguments))
            for t in turn.tools
        ]
        if number in self._in_order:
            self._issued |= {call.id: self._in_order.index(number) + 1 for call in calls}
        return model.Reply(worded(turn.say), tuple(calls))


def reworded(value: Any, prompt: str = "") -> Any:
    """Free text has several words, not all of them names or numbers. What stands in the `prompt`,
    as a quotation or one of a schema's choices, a model would copy."""
    if isinstance(value, dict):
        return {name: reworded(member, prompt) for name, member in value.items()}
    if isinstance(value, list):
        return [reworded(member, prompt) for member in value]
    if not isinstance(value, str):
        return value
    if isinstance(document := document_of(value), dict | list):
        other = reworded(document, prompt)
        return value if other == document else json.dumps(other)
    is_free = any(word[0].islower() for word in value.split()[1:]) and value not in prompt
    return value.rstrip(".") + _ADDED_WORDS if is_free else value


def has_free_text(turn: ModelTurn) -> bool:
    said = [turn.say, *(tool.arguments for tool in turn.tools)]
    return bool(reworded(said) != said)


def _signature(call: ToolCall | model.ToolUse) -> str:
    return json.dumps([call.name, call.arguments], sort_keys=True)
