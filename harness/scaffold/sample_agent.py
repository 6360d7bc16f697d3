"""A tiny durable agent. It stands in for a real framework, and knows of no harness."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from urllib.request import Request, urlopen

Json = dict[str, Any]
PARAMETERS = {"type": "object", "properties": {"order": {"type": "string"}}, "required": ["order"]}


class Refused(Exception):
    """The agent will not go on, and says why."""


@dataclass
class Tool:
    """`function` takes the call's one argument and its id."""

    name: str
    function: Callable[[str, str], str]
    needs_approval: bool = False


@dataclass
class Call:
    id: str
    tool: str
    order: str


@dataclass
class Thread:
    """`approvals` has the answers by call id. `inbox` has what the model has yet to be told."""

    messages: list[Json] = field(default_factory=list)
    approvals: dict[str, bool] = field(default_factory=dict)
    inbox: list[Json] = field(default_factory=list)

    def open_calls(self) -> list[Call]:
        done = {message.get("tool_call_id") for message in self.messages}
        return [
            Call(call["id"], call["function"]["name"], _order(call))
            for message in self.messages
            for call in message.get("tool_calls", ())
            if call["id"] not in done
        ]


class FileStore:
    """Keeps each thread in `<thread id>.json`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def save(self, thread_id: str, thread: Thread) -> None:
        draft = self.folder / f"{thread_id}.new"
        draft.write_text(json.dumps(asdict(thread)), encoding="utf-8")
        draft.replace(draft.with_suffix(".json"))

    def load(self, thread_id: str) -> Thread | None:
        path = self.folder / f"{thread_id}.json"
        return Thread(**json.loads(path.read_bytes())) if path.exists() else None


class Agent:
    """Each method runs until the model is done, and returns the calls that wait for approval."""

    def __init__(self, base_url: str, tools: Sequence[Tool], store: FileStore) -> None:
        self.base_url, self.store = base_url, store
        self.tools = {tool.name: tool for tool in tools}

    def say(self, thread_id: str, text: str) -> list[Call]:
        thread = self.store.load(thread_id) or Thread()
        thread.inbox.append({"role": "user", "content": text})
        return self._run(thread_id, thread)

    def resume(self, thread_id: str) -> list[Call]:
        return self._run(thread_id, self._load(thread_id))

    def answer(self, thread_id: str, approvals: Mapping[str, bool]) -> list[Call]:
        thread = self._load(thread_id)
        waiting = {call.id for call in thread.open_calls() if self._waits(thread, call)}
        if not waiting.issuperset(approvals):
            raise Refused("that call does not wait for an answer")
        thread.approvals.update(approvals)
        return self._run(thread_id, thread)

    def _run(self, thread_id: str, thread: Thread) -> list[Call]:
        while True:
            self.store.save(thread_id, thread)
            calls = thread.open_calls()
            if ready := [call for call in calls if not self._waits(thread, call)]:
                thread.messages.append(self._result(thread, ready[0]))
            elif calls:
                return calls
            elif thread.inbox:
                thread.messages.append(thread.inbox.pop(0))
            elif thread.messages[-1]["role"] == "assistant":
                return []
            else:
                thread.messages.append(self._ask_model(thread.messages))

    def _waits(self, thread: Thread, call: Call) -> bool:
        return self.tools[call.tool].needs_approval and call.id not in thread.approvals

    def _result(self, thread: Thread, call: Call) -> Json:
        allowed = thread.approvals.get(call.id, True)
        text = self.tools[call.tool].function(call.order, call.id) if allowed else "Rejected."
        return {"role": "tool", "tool_call_id": call.id, "content": text}

    def _ask_model(self, messages: list[Json]) -> Json:
        functions = [{"name": name, "parameters": PARAMETERS} for name in self.tools]
        tools = [{"type": "function", "function": function} for function in functions]
        body = json.dumps({"model": "any", "messages": messages, "tools": tools}).encode()
        url, headers = f"{self.base_url}/chat/completions", {"Content-Type": "application/json"}
        with urlopen(Request(url, body, headers)) as response:
            (choice,) = json.load(response)["choices"]
        if choice["finish_reason"] == "length":
            raise Refused("the model ran out of tokens")
        return dict(choice["message"])

    def _load(self, thread_id: str) -> Thread:
        if (thread := self.store.load(thread_id)) is None:
            raise Refused("no such thread")
        return thread


def _order(call: Json) -> str:
    return str(json.loads(call["function"]["arguments"])["order"])
