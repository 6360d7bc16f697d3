"""OpenAI's Responses API."""

import time
from collections.abc import Iterator
from itertools import groupby

import msgspec

from resume_conformance.harness.mock.model.conversation import (
    MODEL,
    Conversation,
    Json,
    Reply,
    ToolUse,
    arguments_text,
    new_id,
    parse_arguments,
    repeated,
    text_of,
)

USAGE = {
    "input_tokens": 1,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 1,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 2,
}
_OF_THE_MODEL = ("function_call", "reasoning", "item_reference")


class Item(msgspec.Struct):
    type: str = "message"
    id: str | None = None
    role: str = ""
    call_id: str = ""
    name: str | None = None
    arguments: str = ""
    output: str | list[Json] | None = None

    @property
    def from_assistant(self) -> bool:
        return self.role == "assistant" or self.type in _OF_THE_MODEL

    @property
    def call(self) -> ToolUse | None:
        """A client may refer to a call of ours by its item's id, from which the call's follows."""
        if self.type == "item_reference" and self.id and self.id.startswith("fc_"):
            return ToolUse(f"call_{self.id.removeprefix('fc_')}", "", {})
        made = self.type == "function_call"
        return (
            ToolUse(self.call_id, self.name or "", parse_arguments(self.arguments))
            if made
            else None
        )


class Tool(msgspec.Struct):
    type: str
    name: str = ""
    parameters: Json | None = None


class Request(msgspec.Struct):
    input: str | list[Item]
    tools: list[Tool] | None = None
    stream: bool | None = None
    parallel_tool_calls: bool | None = None
    conversation: str | Json | None = None


def read(body: Json) -> Conversation:
    request = msgspec.convert(body, Request)
    if request.conversation:
        raise ValueError(
            "The scripted model keeps no `conversation`. Have the client send the whole history, "
            "or previous_response_id."
        )
    items = [] if isinstance(request.input, str) else request.input
    calls = tuple(filter(None, (item.call for item in items)))
    outputs = [item for item in items if item.type == "function_call_output"]
    results = {item.call_id: text_of(item.output) for item in outputs}
    twice = repeated(item.id for item in items) or repeated(item.call_id for item in outputs)
    return Conversation(
        api="responses",
        stream=bool(request.stream),
        tools={t.name: t.parameters or {} for t in request.tools or () if t.type == "function"},
        calls=calls,
        results=results,
        turns=sum(spoke for spoke, _ in groupby(item.from_assistant for item in items)),
        unpaired=f"Duplicate item found with id {twice}."
        if twice
        else _unpaired([call.id for call in calls], results),
        parallel=request.parallel_tool_calls is not False,
    )


def _unpaired(asked: list[str], results: dict[str, str]) -> str:
    """This API pairs calls and results by id, wherever they stand."""
    for call_id in results:
        if call_id not in asked:
            return f"No tool call found for function call output with call_id {call_id}."
    for call_id in asked:
        if call_id not in results:
            return f"No tool output found for function call {call_id}."
    return ""


def document(reply: Reply) -> Json:
    output = [_message(reply.text)] if reply.text else []
    return {
        "id": reply.id,
        "object": "response",
        "created_at": int(time.time()),
        "model": MODEL,
        "status": "incomplete" if reply.at_limit else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.at_limit else None,
        "output": output + [_call(call, reply.at_limit) for call in reply.begun],
        "parallel_tool_calls": True,
        "tool_choice": "auto",
        "tools": [],
        "usage": USAGE,
    }


def events(reply: Reply, cut: bool) -> Iterator[Json | str]:
    for number, (kind, fields) in enumerate(_events(reply, cut)):
        yield {"type": f"response.{kind}", "sequence_number": number, **fields}


def _events(reply: Reply, cut: bool) -> Iterator[tuple[str, Json]]:
    response = document(reply)
    begun: Json = {**response, "status": "in_progress", "output": [], "usage": None}
    begun["incomplete_details"] = None
    yield "created", {"response": begun}
    yield "in_progress", {"response": begun}
    calls = iter(reply.calls)
    for index, item in enumerate(response["output"]):
        place = {"output_index": index, "item_id": item["id"]}
        empty: Json = {"content": []} if item["type"] == "message" else {"arguments": ""}
        added = {**item, **empty, "status": "in_progress"}
        yield "output_item.added", {"output_index": index, "item": added}
        if item["type"] == "message":
            yield from _text_events(item["content"][0], {**place, "content_index": 0})
        else:
            delta = arguments_text(next(calls), cut or reply.at_limit)
            yield "function_call_arguments.delta", {**place, "delta": delta}
            if cut:
                return
            whole = {**place, "name": item["name"], "arguments": delta}
            yield "function_call_arguments.done", whole
        yield "output_item.done", {"output_index": index, "item": item}
    yield response["status"], {"response": response}


def _text_events(part: Json, place: Json) -> Iterator[tuple[str, Json]]:
    yield "content_part.added", {**place, "part": {**part, "text": ""}}
    yield "output_text.delta", {**place, "delta": part["text"], "logprobs": []}
    yield "output_text.done", {**place, "text": part["text"], "logprobs": []}
    yield "content_part.done", {**place, "part": part}


def _message(text: str) -> Json:
    return {
        "type": "message",
        "id": new_id("msg_"),
        "status": "completed",
        "role": "assistant",
        "content": [{"type": "output_text", "text": text, "annotations": []}],
    }


def _call(call: ToolUse, at_limit: bool) -> Json:
    return {
        "type": "function_call",
        "id": f"fc_{call.id.removeprefix('call_')}",
        "status": "incomplete" if at_limit else "completed",
        "call_id": call.id,
        "name": call.name,
        "arguments": arguments_text(call, at_limit),
    }
