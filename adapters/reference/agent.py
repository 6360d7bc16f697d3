"""The reference agent. It saves each answer of the model before it runs a tool, and each result
before it asks the model again."""

import json
import pickle
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from resume_conformance.adapters.agent_api import AgentAdapter, Decision, Tool
from resume_conformance.adapters.api import Asked, Finished, Outcome, Parked
from resume_conformance.adapters.reference.model_client import ask_model
from resume_conformance.adapters.reference.store import Refused, Store
from resume_conformance.scenarios.abilities import ABILITIES

Message: TypeAlias = dict[str, Any]


@dataclass
class Thread:
    """One checkpoint. `inner` has the messages of each sub-agent, by the id of its call."""

    messages: list[Message]
    inner: dict[str, list[Message]] = field(default_factory=dict)
    waiting: list[Asked] = field(default_factory=list)


class Agent(AgentAdapter):
    """Each control overrides one of the small methods."""

    supports = tuple(ABILITIES)

    def open(self, run: Any) -> None:
        self.run, self.store = run, Store(run)

    def start(self, run: Any) -> Outcome:
        return self.recover(run) if self.store.has_run() else self.begin()

    def recover(self, run: Any) -> Outcome:
        self.load()
        return self.advance()

    def decide(self, run: Any, decisions: Sequence[Decision]) -> Outcome:
        self.load()
        for decision in decisions:
            self.take(decision)
        return self.advance()

    def release(self, run: Any, asked: Asked) -> Outcome:
        return self.decide(run, [Decision(asked, True)])

    def send_message(self, run: Any, text: str) -> Outcome:
        """The turn that was cut off is finished first, so that every call has its result."""
        if isinstance(outcome := self.recover(run), Parked):
            return outcome
        self.thread.messages.append({"role": "user", "content": text})
        return self.advance()

    def begin(self) -> Outcome:
        self.thread = Thread([{"role": "user", "content": self.run.message}])
        self.save()
        return self.advance()

    def save(self) -> None:
        self.store.append(vars(self.thread))

    def load(self) -> None:
        self.thread = Thread(**pickle.loads(self.store.read()[1]))

    def take(self, decision: Decision) -> None:
        """What is stored is the order to run with, or nothing for a no."""
        order = (decision.edited or decision.asked.prompt) if decision.approved else ""
        is_open = decision.asked in self.thread.waiting
        if not (is_open and self.store.claim("main", decision.asked.address, order)):
            raise Refused("that call does not wait for approval")

    def advance(self) -> Outcome:
        self.thread.waiting = []
        self.converse(self.thread.messages, self.run.tools, outer=True)
        self.save()
        return Parked(self.thread.waiting) if self.thread.waiting else Finished(None)

    def converse(self, messages: list[Message], tools: Sequence[Tool], outer: bool) -> str | None:
        """The model's last words, or None if a call waits for approval."""
        while messages[-1]["role"] != "assistant" or messages[-1].get("tool_calls"):
            answered = {message.get("tool_call_id") for message in messages}
            calls = [
                c for m in messages for c in m.get("tool_calls") or () if c["id"] not in answered
            ]
            if not calls:
                names = [tool.name for tool in tools]
                names += [self.run.sub_agent.name] if outer and self.run.sub_agent else []
                messages.append(self.ask(messages, names))
                self.save_turn()
            for call in calls:
                if (result := self.perform(call, tools)) is not None:
                    messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
                    self.save()
            if self.thread.waiting:
                return None
        return str(messages[-1]["content"])

    def ask(self, messages: list[Message], tools: list[str]) -> Message:
        message, whole = ask_model(self.run.model_url, messages, tools, self.run.streaming)
        if not whole:
            raise Refused("the model's answer was cut off")
        return message

    def save_turn(self) -> None:
        self.save()

    def perform(self, call: Message, tools: Sequence[Tool]) -> str | None:
        """The call's result, or None if it waits."""
        order = json.loads(call["function"]["arguments"])["order"]
        tool = next((tool for tool in tools if tool.name == call["function"]["name"]), None)
        if tool is None:
            inner = self.thread.inner.setdefault(call["id"], [{"role": "user", "content": order}])
            return self.converse(inner, self.run.sub_agent.tools, outer=False)
        approved = self.approved(call["id"], order) if tool.needs_approval else order
        if approved is None:
            self.thread.waiting.append(Asked(order, call["id"]))
            return None
        return tool.call(approved, call["id"]) if approved else "The user said no."

    def approved(self, call_id: str, order: str) -> str | None:
        return self.store.answers("main").get(call_id)
