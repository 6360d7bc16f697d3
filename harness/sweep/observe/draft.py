"""A script that writes itself: it calls each tool that the program offers, once."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from msgspec.structs import replace

from resume_conformance.harness.mock import model
from resume_conformance.harness.mock.request import Request
from resume_conformance.harness.mock.routes import ModelTurn, ToolCall
from resume_conformance.harness.sweep.observe.script import Script

_DEEPEST = 6
_BY_TYPE: dict[str, Any] = {"integer": 1, "number": 1, "boolean": True}
# By a word of its name or format.
_TEXTS = {"email": "ann@example.com", "date-time": "2030-01-02T10:00:00Z", "date": "2030-01-02"}
_TEXTS |= {"url": "https://example.com/", "uri": "https://example.com/", "id": "1042"}
# Words that are the same in every run, so no digit.
_PHRASE = re.compile(r"[^\W\d_][^\d\n]{10,58}[^\W\d_]")


class DraftScript(Script):
    """`offered` has the schema of each tool that the program has offered."""

    def __init__(self) -> None:
        super().__init__([])
        self.offered: dict[str, dict[str, Any]] = {}
        self._prompts: list[tuple[int, list[str]]] = []

    def play(self, request: Request, asked: model.Conversation) -> Literal["", "ended", "repeats"]:
        texts, fault = _texts(request), super().play(request, asked)
        self._prompts.append((int(request.label.split()[-1]), texts))
        # A phrase that was picked earlier may turn out to be in another turn's prompt too.
        for number, turn in enumerate(self.turns, 1):
            own = next((texts for played, texts in self._prompts if played == number), [])
            if turn.contains and (phrase := self._phrase(own, number)):
                self.turns[number - 1] = replace(turn, contains=phrase)
        return fault

    def _phrase(self, texts: list[str], number: int) -> str:
        """Words of these texts that no prompt of another turn holds."""
        others = [text for played, theirs in self._prompts if played != number for text in theirs]
        phrases = (phrase for text in texts for phrase in _PHRASE.findall(text))
        return next((p for p in phrases if not any(p in text for text in others)), "")

    def unused(self) -> list[ToolCall]:
        used = {tool.name for turn in self.turns for tool in turn.tools}
        schemas = ((name, schema) for name, schema in self.offered.items() if name not in used)
        return [
            ToolCall(name=name, arguments=example(schema, schema) or {}) for name, schema in schemas
        ]

    def _turn_for(
        self, request: Request, asked: model.Conversation
    ) -> tuple[int, ModelTurn | None]:
        self.offered |= asked.tools
        number, turn = super()._turn_for(request, asked)
        is_new = number > len(self.turns)
        fits = turn and all(tool.name in asked.tools for tool in turn.tools)
        if fits and not is_new and turn and (turn.contains or asked.tools):
            return number, turn
        schema = next(_answer_schemas(request.document), None)
        say = "Done." if schema is None else json.dumps(example(schema, schema) or {})
        tools = tuple(tool for tool in self.unused() if tool.name in asked.tools)[:1]
        if is_new and asked.tools:
            self.add(ModelTurn(tools=tools) if tools else ModelTurn(say=say))
        else:
            # Another prompt of the program, which its own words pick out.
            self.add(
                ModelTurn(say=say, contains=self._phrase(_texts(request), len(self.turns) + 1))
            )
        return super()._turn_for(request, asked)


def _texts(request: Request) -> list[str]:
    return [text for text in request.fields.values() if " " in text]


def example(schema: Any, root: Any, name: str = "", depth: int = 0) -> Any:
    """A value that fits a JSON schema, with only what is required."""
    if not isinstance(schema, dict) or depth > _DEEPEST:
        return None
    if isinstance(reference := schema.get("$ref"), str):
        for part in reference.split("/")[1:]:
            schema = (root if schema.get("$ref") else schema).get(part, {})
        return example(schema, root, name, depth + 1)
    given = [
        schema.get("const"),
        schema.get("default"),
        *schema.get("examples", ()),
        *schema.get("enum", ()),
    ]
    choices = (c for kind in ("anyOf", "oneOf", "allOf") for c in schema.get(kind, ()))
    given += (example(choice, root, name, depth + 1) for choice in choices)
    if known := [value for value in given if value is not None]:
        return known[0]
    kind = schema.get("type", "object" if "properties" in schema else "string")
    kind = str(kind[0] if isinstance(kind, list) else kind).lower()
    if kind == "object":
        members = schema.get("properties", {})
        return {
            n: example(members.get(n, {}), root, n, depth + 1)
            for n in schema.get("required", members) or ()
        }
    if kind == "array":
        return [
            item
            for item in [example(schema.get("items"), root, name, depth + 1)]
            if item is not None
        ]
    words = [schema.get("format"), *re.split(r"_|(?=[A-Z])", name)]
    texts = (_TEXTS[word] for word in (str(word).lower() for word in words) if word in _TEXTS)
    return (
        None
        if kind == "null"
        else schema.get("minimum") or _BY_TYPE.get(kind) or next(texts, "an example")
    )


def _answer_schemas(body: dict[str, Any]) -> Iterator[Any]:
    """Where each API asks for an answer in JSON."""
    for path in (
        "response_format",
        "text format",
        "output_format",
        "output_config format",
        "generationConfig",
    ):
        place: Any = body
        for name in path.split():
            place = place.get(name) if isinstance(place, dict) else None
        if (
            isinstance(place, dict)
            and "json" in f"{place.get('type')}{place.get('responseMimeType')}"
        ):
            place = place.get("json_schema", place)
            yield next(
                (
                    place[n]
                    for n in ("schema", "responseJsonSchema", "responseSchema")
                    if n in place
                ),
                {"type": "object"},
            )
