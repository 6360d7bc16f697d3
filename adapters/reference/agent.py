"""The reference agent. It saves each answer of the model before it runs a tool, and each result
before it asks the model again."""

import json
import pickle
import secrets
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import Any, TypeAlias

from resume_conformance.adapters.agent_api import AgentAdapter, Decision, Tool
from resume_conformance.adapters.api import Asked, Finished, Outcome, Parked
from resume_conformance.adapters.damage import Damage
from resume_conformance.adapters.reference.mcp_client import RemoteTool, over_mcp
from resume_conformance.adapters.reference.model_client import Outage, ask_model
from resume_conformance.adapters.reference.store import Refused, Store
from resume_conformance.scenarios.abilities import ABILITIES, Ability

Message: TypeAlias = dict[str, Any]
HANDOFF = "handoff"
RETRIES = 3


@dataclass
class Thread:
    """One checkpoint. `inner` has the messages of each sub-agent, by the id of its call, and
    those of the teammate. Each fork has its own `branch` of answers."""

    messages: list[Message]
    inner: dict[str, list[Message]] = field(default_factory=dict)
    waiting: list[Asked] = field(default_factory=list)
    branch: str = "main"


class Agent(AgentAdapter):
    """Each control overrides one of the small methods."""

    supports = tuple(ABILITIES)
    lacks: Mapping[Ability, str] = {} if find_spec("mcp") else {"mcp": "it needs the mcp package"}

    def open(self, run: Any) -> None:
        self.run, self.store = run, Store(run)
        if run.mcp:
            run.tools = self.remote_tools()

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

    def fork(self, run: Any, asked: Asked) -> Outcome:
        for number in range(self.store.read()[0], 0, -1):
            self.load(number)
            if asked in self.thread.waiting:
                break
        self.thread.branch = self.new_branch()
        return self.advance()

    def damage_store(self, run: Any, damage: Damage) -> bool:
        return Store(run).damage(damage, "messages")

    def remote_tools(self) -> list[RemoteTool]:
        return over_mcp(self.run.tools)

    def new_branch(self) -> str:
        return secrets.token_hex(4)

    def begin(self) -> Outcome:
        self.thread = Thread([{"role": "user", "content": self.run.message}])
        self.save()
        return self.advance()

    def save(self) -> None:
        self.store.append(vars(self.thread))

    def load(self, number: int | None = None) -> None:
        try:
            self.thread = Thread(**pickle.loads(self.store.read(number)[1]))
        except (pickle.UnpicklingError, EOFError, TypeError) as error:
            raise Refused(f"the checkpoint is damaged: {error}") from None

    def take(self, decision: Decision) -> None:
        """What is stored is the order to run with, or nothing for a no."""
        order = (decision.edited or decision.asked.prompt) if decision.approved else ""
        is_open = decision.asked in self.thread.waiting
        if not (is_open and self.store.claim(self.thread.branch, decision.asked.address, order)):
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
            if not calls and outer and HANDOFF in self.thread.inner:
                return self.converse(self.thread.inner[HANDOFF], self.run.teammate.tools, False)
            if not calls:
                names = [tool.name for tool in tools]
                names += [HANDOFF] if outer and self.run.teammate else []
                names += [self.run.sub_agent.name] if outer and self.run.sub_agent else []
                messages.append(self.ask_with_retries(messages, names))
                self.save_turn()
            for call in calls:
                if (result := self.perform(call, tools)) is not None:
                    messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
                    self.save()
            if self.thread.waiting:
                return None
        return str(messages[-1]["content"])

    def ask_with_retries(self, messages: list[Message], tools: list[str]) -> Message:
        for _ in range(RETRIES if self.run.retries else 0):
            with suppress(Outage):
                return self.ask(messages, tools)
        return self.ask(messages, tools)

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
        if not self.is_valid(order):
            return "The order must be a text."
        if call["function"]["name"] == HANDOFF:
            self.thread.inner[HANDOFF] = [{"role": "user", "content": order}]
            return "Handed off."
        tool = next((tool for tool in tools if tool.name == call["function"]["name"]), None)
        if tool is None:
            inner = self.thread.inner.setdefault(call["id"], [{"role": "user", "content": order}])
            return self.converse(inner, self.run.sub_agent.tools, outer=False)
        approved = self.approved(call["id"], order) if tool.needs_approval else order
        if approved is None:
            self.thread.waiting.append(Asked(order, call["id"]))
            return None
        return tool.call(approved, call["id"]) if approved else "The user said no."

    def is_valid(self, order: object) -> bool:
        return isinstance(order, str)

    def approved(self, call_id: str, order: str) -> str | None:
        return self.store.answers(self.thread.branch).get(call_id)
