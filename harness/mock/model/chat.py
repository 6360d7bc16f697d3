"""OpenAI's chat completions API."""

import time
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
    arguments_text,
    new_id,
    parse_arguments,
    repeated,
    text_of,
)

USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


class Function(msgspec.Struct):
    name: str
    arguments: str = ""
    parameters: Json | None = None


class ToolCall(msgspec.Struct):
    id: str
    function: Function


class Tool(msgspec.Struct):
    function: Function | None = None


class Message(msgspec.Struct):
    role: str
    content: str | list[Json] | None = None
    tool_calls: list[ToolCall] | None = None
    tool_call_id: str | None = None


class Request(msgspec.Struct):
    messages: Annotated[list[Message], msgspec.Meta(min_length=1)]
    tools: list[Tool] | None = None
    stream: bool | None = None
    parallel_tool_calls: bool | None = None


def read(body: Json) -> Conversation:
    request = msgspec.convert(body, Request)
    messages = request.messages
    functions = [tool.function for tool in request.tools or () if tool.function]
    return Conversation(
        api="chat",
        stream=bool(request.stream),
        tools={function.name: function.parameters or {} for function in functions},
        calls=tuple(
            ToolUse(call.id, call.function.name, parse_arguments(call.function.arguments))
            for message in messages
            for call in message.tool_calls or ()
        ),
        results={m.tool_call_id or "": text_of(m.content) for m in messages if m.role == "tool"},
        turns=sum(role == "assistant" for role, _ in groupby(m.role for m in messages)),
        unpaired=_unpaired(messages),
        parallel=request.parallel_tool_calls is not False,
    )


def _unpaired(messages: list[Message]) -> str:
    """The results of a message's calls must come straight after it."""
    asked: list[str] = []
    answered: set[str | None] = set()
    for message in [*messages, Message("end")]:
        if message.role == "tool":
            if message.tool_call_id not in asked:
                return (
                    "Invalid parameter: messages with role 'tool' must be a response to a "
                    f"preceding message with 'tool_calls'. None has the id {message.tool_call_id}."
                )
            if message.tool_call_id in answered:
                return f"Duplicate value for 'tool_call_id' of '{message.tool_call_id}'."
            answered.add(message.tool_call_id)
        elif missing := [call_id for call_id in asked if call_id not in answered]:
            return (
                "An assistant message with 'tool_calls' must be followed by tool messages "
                "responding to each 'tool_call_id'. The following tool_call_ids did not have "
                f"response messages: {', '.join(missing)}"
            )
        else:
            asked, answered = [call.id for call in message.tool_calls or ()], set()
            if twice := repeated(asked):
                return f"Duplicate value for 'id' of '{twice}' in 'tool_calls'."
    return ""


def document(reply: Reply) -> Json:
    message: Json = {"role": "assistant", "content": reply.text or None, "refusal": None}
    if reply.calls:
        message["tool_calls"] = [_call(c, arguments_text(c, reply.at_limit)) for c in reply.begun]
    choice = {"index": 0, "message": message, "finish_reason": _finish(reply), "logprobs": None}
    return {**_header("chat.completion"), "choices": [choice], "usage": USAGE}


def events(reply: Reply, cut: bool) -> Iterator[Json | str]:
    header = _header("chat.completion.chunk")

    def chunk(delta: Json, finish: str | None = None) -> Json:
        return {**header, "choices": [{"index": 0, "delta": delta, "finish_reason": finish}]}

    yield chunk({"role": "assistant", "content": ""})
    if reply.text:
        yield chunk({"content": reply.text})
    for index, call in enumerate(reply.begun):
        yield chunk({"tool_calls": [{"index": index, **_call(call, "")}]})
        function = {"arguments": arguments_text(call, cut or reply.at_limit)}
        yield chunk({"tool_calls": [{"index": index, "function": function}]})
        if cut:
            return
    yield {**chunk({}, _finish(reply)), "usage": USAGE}
    yield "[DONE]"


def error(status: int, message: str) -> Json:
    kind = "server_error" if status >= 500 else "invalid_request_error"
    return {"error": {"message": message, "type": kind, "param": None, "code": None}}


def _header(kind: str) -> Json:
    return {"id": new_id("chatcmpl-"), "object": kind, "created": int(time.time()), "model": MODEL}


def _call(call: ToolUse, arguments: str) -> Json:
    function = {"name": call.name, "arguments": arguments}
    return {"id": call.id, "type": "function", "function": function}


def _finish(reply: Reply) -> str:
    return "length" if reply.at_limit else "tool_calls" if reply.calls else "stop"
