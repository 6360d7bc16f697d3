"""OpenAI's Responses API, without the conversations that OpenAI stores for a client."""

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
    text_of,
)

USAGE = {
    "input_tokens": 1,
    "input_tokens_details": {"cached_tokens": 0, "cache_write_tokens": 0},
    "output_tokens": 1,
    "output_tokens_details": {"reasoning_tokens": 0},
    "total_tokens": 2,
}


class Item(msgspec.Struct):
    type: str = "message"
    role: str = ""
    call_id: str = ""
    name: str | None = None
    arguments: str = ""
    output: str | list[Json] | None = None

    @property
    def from_assistant(self) -> bool:
        return self.role == "assistant" or self.type in ("function_call", "reasoning")


class Tool(msgspec.Struct):
    type: str
    name: str = ""
    parameters: Json | None = None


class Request(msgspec.Struct):
    input: str | list[Item]
    tools: list[Tool] | None = None
    stream: bool | None = None
    previous_response_id: str | None = None
    conversation: str | Json | None = None


def read(body: Json) -> Conversation:
    request = msgspec.convert(body, Request)
    if request.previous_response_id or request.conversation:
        raise ValueError(
            "The scripted model stores no conversation, so it cannot use previous_response_id or "
            "conversation. Have the client send the whole history: most do with store=False."
        )
    items = [] if isinstance(request.input, str) else request.input
    calls = tuple(
        ToolUse(item.call_id, item.name or "", parse_arguments(item.arguments))
        for item in items
        if item.type == "function_call"
    )
    results = {i.call_id: text_of(i.output) for i in items if i.type == "function_call_output"}
    return Conversation(
        api="responses",
        stream=bool(request.stream),
        tools={t.name: t.parameters or {} for t in request.tools or () if t.type == "function"},
        calls=calls,
        results=results,
        turns=sum(spoke for spoke, _ in groupby(item.from_assistant for item in items)),
        unpaired=_unpaired([call.id for call in calls], results),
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
        "id": new_id("resp_"),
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
        "id": new_id("fc_"),
        "status": "incomplete" if at_limit else "completed",
        "call_id": call.id,
        "name": call.name,
        "arguments": arguments_text(call, at_limit),
    }
