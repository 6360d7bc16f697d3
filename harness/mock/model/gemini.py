"""Google's Gemini API. Its calls need no ids, so results are paired with them by their number."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated

import msgspec

from resume_conformance.harness.mock.model.conversation import (
    MODEL,
    Conversation,
    Json,
    Reply,
    ToolUse,
)

USAGE = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}


class Function(msgspec.Struct, rename="camel"):
    name: str = ""
    id: str = ""
    args: Json = {}
    response: Json = {}
    parameters: Json | None = None
    parameters_json_schema: Json | None = None


class Part(msgspec.Struct, rename="camel"):
    function_call: Function | None = None
    function_response: Function | None = None


class Content(msgspec.Struct):
    role: str = "user"
    parts: list[Part] = []


class Tool(msgspec.Struct, rename="camel"):
    function_declarations: list[Function] = []


class Request(msgspec.Struct):
    contents: Annotated[list[Content], msgspec.Meta(min_length=1)]
    tools: list[Tool] = []
    stream: bool = False


def read(body: Json) -> Conversation:
    request = msgspec.convert(body, Request)
    turns = [
        (by_model, [part for content in group for part in content.parts])
        for by_model, group in groupby(request.contents, lambda content: content.role == "model")
    ]
    calls = [[part.function_call for part in parts if part.function_call] for _, parts in turns]
    results = [[p.function_response for p in parts if p.function_response] for _, parts in turns]
    paired = [0, *map(len, calls)] == [*map(len, results), 0]
    functions = (function for tool in request.tools for function in tool.function_declarations)
    return Conversation(
        api="gemini",
        stream=request.stream,
        tools={f.name: f.parameters_json_schema or f.parameters or {} for f in functions},
        calls=tuple(ToolUse(call.id, call.name, call.args) for turn in calls for call in turn),
        results={result.id: str(result.response) for turn in results for result in turn},
        turns=sum(by_model for by_model, _ in turns),
        unpaired="" if paired else "Each turn of function calls needs as many function responses.",
    )


def document(reply: Reply) -> Json:
    parts: list[Json] = [{"text": reply.text}] if reply.text else []
    parts += [
        {"functionCall": {"id": c.id, "name": c.name, "args": c.arguments}} for c in reply.calls
    ]
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP", "index": 0}
    return {"candidates": [candidate], "usageMetadata": USAGE, "modelVersion": MODEL}


def events(reply: Reply, cut: bool) -> Iterator[Json | str]:
    """A call always comes whole, in one event."""
    yield from [] if cut else [document(reply)]


def error(status: int, message: str) -> Json:
    kind = "UNAVAILABLE" if status >= 500 else "INVALID_ARGUMENT"
    return {"error": {"code": status, "message": message, "status": kind}}
