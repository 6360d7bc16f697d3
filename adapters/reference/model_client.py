"""The reference agent's client for OpenAI's chat completions."""

import json
from http.client import HTTPConnection, IncompleteRead
from typing import Any
from urllib.parse import urlsplit

from resume_conformance.adapters.reference.store import Refused

_SCHEMA = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}
_WHOLE = ("stop", "tool_calls")


class Outage(Refused):
    """The model is down for now."""


def ask_model(
    url: str, messages: list[dict[str, Any]], tools: list[str], stream: bool
) -> tuple[dict[str, Any], bool]:
    """The model's message, and whether it came whole."""
    offered = [{"type": "function", "function": {"name": n, "parameters": _SCHEMA}} for n in tools]
    body = {"model": "scripted", "messages": messages, "tools": offered, "stream": stream}
    connection = HTTPConnection(urlsplit(url).netloc)
    connection.request("POST", f"{urlsplit(url).path}/chat/completions", json.dumps(body).encode())
    response = connection.getresponse()
    try:
        text = response.read().decode()
    except IncompleteRead as dropped:
        text = dropped.partial.decode()
    connection.close()
    if response.status != 200:
        raise (Outage if response.status == 503 else Refused)(
            f"the model answered {response.status}: {text}"
        )
    if not stream:
        (choice,) = json.loads(text)["choices"]
        return choice["message"], choice["finish_reason"] in _WHOLE
    chunks = [json.loads(line[6:]) for line in text.splitlines() if line.startswith("data: {")]
    choices = [choice for chunk in chunks for choice in chunk["choices"]]
    deltas = [choice["delta"] for choice in choices]
    calls: dict[int, dict[str, Any]] = {}
    for part in (part for delta in deltas for part in delta.get("tool_calls") or ()):
        if (call := calls.setdefault(part["index"], part)) is not part:
            call["function"]["arguments"] += part["function"]["arguments"]
    content = "".join(delta.get("content") or "" for delta in deltas)
    message = {"role": "assistant", "content": content, "tool_calls": list(calls.values())}
    return message, any(choice.get("finish_reason") in _WHOLE for choice in choices)
