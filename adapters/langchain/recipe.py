"""A LangChain agent that survives crashes, duplicate answers and races. Copy this file.

    agent = create_agent(..., middleware=[review, whole_answers_only], checkpointer=saver)
    thread = Thread(agent, "order-1", Path("locks"))
    (request,) = thread.say("Send order 17.")["__interrupt__"]
    thread.decide({request.id: [{"type": "approve"}]})

It is for `HumanInTheLoopMiddleware` in its default, batched mode, with a saver on a database. The
lock is a file, so it holds on one machine: across machines, take your database's lock in its
place. A tool that was cut short runs again, so use its `tool_call_id` as an idempotency key.
"""

import fcntl
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from langchain.agents.middleware import wrap_model_call
from langgraph.types import Command


class Refused(Exception):
    """The message or the decisions do not fit what the thread waits for. Neither was saved."""


@wrap_model_call
def whole_answers_only(request: Any, handler: Any) -> Any:
    """Raise if the model's stream ended early, before a tool can run on half of its arguments."""
    response = handler(request)
    details = response.result[0].response_metadata
    # Providers say under one of these names why the model stopped.
    if not any(map(details.get, ("finish_reason", "stop_reason"))):
        raise ConnectionError("the model's answer was cut short: recover() asks again")
    return response


class Thread:
    """One thread of an agent. Each method returns what `invoke` does."""

    def __init__(self, agent: Any, thread_id: str, locks: Path) -> None:
        self._agent, self._config = agent, {"configurable": {"thread_id": thread_id}}
        self._lock_file = locks / f"{quote(thread_id, safe='')}.lock"

    def say(self, text: str) -> dict[str, Any]:
        with self._locked():
            # A message behind a tool call with no result would spoil the thread for good.
            if self._agent.get_state(self._config).tasks and self._open_requests():
                raise Refused("a tool call waits for a decision: recover() shows it")
            return self._invoke({"messages": [("user", text)]})

    def recover(self) -> dict[str, Any]:
        with self._locked():
            return self._invoke(None)

    def decide(self, decisions: Mapping[str, Sequence[Any]]) -> dict[str, Any]:
        """Give each interrupt's id one decision for each of its tool calls, in their order."""
        with self._locked():
            waiting = self._open_requests()
            for id_, given in decisions.items():
                if len(given) != waiting.get(id_):
                    raise Refused(f"interrupt {id_} waits for {waiting.get(id_, 0)} decisions")
            answers = {id_: {"decisions": given} for id_, given in decisions.items()}
            return self._invoke(Command(resume=answers))

    def _open_requests(self) -> dict[str, int]:
        """Finishes what a crash cut short, and counts the calls in each open interrupt."""
        interrupts = self._invoke(None).get("__interrupt__", ())
        return {each.id: len(each.value["action_requests"]) for each in interrupts}

    def _invoke(self, given: Any) -> dict[str, Any]:
        return dict(self._agent.invoke(given, self._config, durability="sync"))

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # The system releases this lock when its process dies.
        with self._lock_file.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
