"""Anthropic's messages API."""

from collections.abc import Iterator
from itertools import groupby, takewhile
from typing import Annotated

import msgspec

from resume_conformance.harness.mock.model.conversation import (
    MODEL,
    Conversation,
    Json,
    Reply,
    ToolUse,
    arguments_text,
    new_id,
    repeated,
    text_of,
)

USAGE = {"input_tokens": 1, "output_tokens": 1}


class Block(msgspec.Struct):
    type: str
    id: str = ""
    name: str = ""
    input: object = None
    tool_use_id: str = ""
    content: str | list[Json] | None = None


class Message(msgspec.Struct):
    role: str
    content: str | list[Block]

    @property
    def blocks(self) -> list[Block]:
        return [Block("text")] if isinstance(self.content, str) else self.content


class Tool(msgspec.Struct):
    name: str
    input_schema: Json = {}


class Request(msgspec.Struct):
    messages: Annotated[list[Message], msgspec.Meta(min_length=1)]
    tools: list[Tool] | None = None
    stream: bool | None = None
    tool_choice: Json | None = None


def read(body: Json) -> Conversation:
    request = msgspec.convert(body, Request)
    # The API joins neighbouring messages of one role into one turn.
    turns = [
        (role, [block for message in group for block in message.blocks])
        for role, group in groupby(request.messages, lambda message: message.role)
    ]
    blocks = [block for _, turn in turns for block in turn]
    return Conversation(
        api="messages",
        stream=bool(request.stream),
        tools={tool.name: tool.input_schema for tool in request.tools or ()},
        calls=tuple(
            ToolUse(block.id, block.name, block.input if isinstance(block.input, dict) else {})
            for block in blocks
            if block.type == "tool_use"
        ),
        results={b.tool_use_id: text_of(b.content) for b in blocks if b.type == "tool_result"},
        turns=sum(role == "assistant" for role, _ in turns),
        unpaired=_unpaired([turn for _, turn in turns]),
        parallel=not (request.tool_choice or {}).get("disable_parallel_tool_use"),
    )


def _unpaired(turns: list[list[Block]]) -> str:
    """The results of a turn's calls must open the next turn."""
    if twice := repeated(b.id for turn in turns for b in turn if b.type == "tool_use"):
        return f"`tool_use` ids must be unique: {twice}"
    if twice := repeated(b.tool_use_id for turn in turns for b in turn):
        return f"each tool_use must have a single result. Found several with id: {twice}"
    asked: list[str] = []
    for turn in [*turns, []]:
        for block in turn:
            if block.type == "tool_result" and block.tool_use_id not in asked:
                return (
                    f"unexpected `tool_use_id` found in `tool_result` blocks: {block.tool_use_id}. "
                    "Each `tool_result` block must have a corresponding `tool_use` block in the "
                    "previous message."
                )
        answered = {b.tool_use_id for b in takewhile(lambda b: b.type == "tool_result", turn)}
        if missing := [call_id for call_id in asked if call_id not in answered]:
            return (
                "`tool_use` ids were found without `tool_result` blocks immediately after: "
                f"{', '.join(missing)}. Each `tool_use` block must have a corresponding "
                "`tool_result` block in the next message."
            )
        asked = [block.id for block in turn if block.type == "tool_use"]
    return ""


def document(reply: Reply) -> Json:
    content: list[Json] = [{"type": "text", "text": reply.text}] if reply.text else []
    for call in reply.begun:
        # The input is an object here, so it cannot hold half a value.
        given = {} if reply.at_limit else call.arguments
        content.append({"type": "tool_use", "id": call.id, "name": call.name, "input": given})
    reason = "max_tokens" if reply.at_limit else "tool_use" if reply.calls else "end_turn"
    return {
        "id": new_id("msg_"),
        "type": "message",
        "role": "assistant",
        "model": MODEL,
        "content": content,
        "stop_reason": reason,
        "stop_sequence": None,
        "usage": USAGE,
    }


def events(reply: Reply, cut: bool) -> Iterator[Json | str]:
    message = document(reply)
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    calls = iter(reply.calls)
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            begun = {**block, "text": ""}
            delta = {"type": "text_delta", "text": block["text"]}
        else:
            begun = {**block, "input": {}}
            arguments = arguments_text(next(calls), cut or reply.at_limit)
            delta = {"type": "input_json_delta", "partial_json": arguments}
        yield {"type": "content_block_start", "index": index, "content_block": begun}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        if cut and block["type"] == "tool_use":
            return
        if not (reply.at_limit and block["type"] == "tool_use"):
            yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": USAGE}
    yield {"type": "message_stop"}


def error(status: int, message: str) -> Json:
    kind = "api_error" if status >= 500 else "invalid_request_error"
    return {"type": "error", "error": {"type": kind, "message": message}}
