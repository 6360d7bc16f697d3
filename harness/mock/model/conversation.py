"""What a request says and what the model answers, in terms that all the APIs share."""

import json
import secrets
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

Api: TypeAlias = Literal["chat", "responses", "messages", "gemini"]
Json: TypeAlias = dict[str, Any]

MODEL = "scripted"


@dataclass(frozen=True, slots=True)
class ToolUse:
    """One tool call. `arguments` is empty if what was sent is not a JSON object."""

    id: str
    name: str
    arguments: Json


@dataclass(frozen=True, slots=True)
class Conversation:
    """One request to the model.

    `tools` has the JSON schema of each tool on offer, and `results` the text of each call's result.
    `turns` counts the assistant's turns so far. `unpaired` is the real API's complaint about a call
    with no result, a result with no call, or an id that stands twice. It is empty if there is none.
    `parallel` says that the request allows several calls in one turn.
    """

    api: Api
    stream: bool
    tools: dict[str, Json]
    calls: tuple[ToolUse, ...]
    results: dict[str, str]
    turns: int
    unpaired: str
    parallel: bool = True


@dataclass(frozen=True, slots=True)
class Reply:
    """What the model says next. With `at_limit` it runs out of tokens halfway through the
    arguments of its first call, and the response says so."""

    text: str = ""
    calls: tuple[ToolUse, ...] = ()
    at_limit: bool = False
    id: str = field(default_factory=lambda: new_id("resp_"), compare=False)

    @property
    def begun(self) -> tuple[ToolUse, ...]:
        """The calls that the model gets to."""
        return self.calls[:1] if self.at_limit else self.calls


def new_id(prefix: str) -> str:
    return prefix + secrets.token_hex(12)


def repeated(ids: Iterable[str | None]) -> str:
    """The first id that stands twice, or nothing."""
    return next((id_ for id_, count in Counter(ids).items() if id_ and count > 1), "")


def parse_arguments(text: str) -> Json:
    try:
        value = json.loads(text)
    except ValueError:
        return {}
    return value if isinstance(value, dict) else {}


def text_of(content: str | list[Json] | None) -> str:
    """The text in a message's content, which is a string or a list of parts."""
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content)
    return content or ""


def arguments_text(call: ToolUse, cut: bool) -> str:
    """A call's arguments as JSON text, or the first half of it."""
    text = json.dumps(call.arguments)
    return text[: len(text) // 2] if cut else text
