"""The agent's controls: the reference agent, each with one fault. `targets.py` describes them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from resume_conformance.adapters.agent_api import Decision, Tool
from resume_conformance.adapters.api import Finished, Outcome
from resume_conformance.adapters.reference.agent import Agent, Message, Thread
from resume_conformance.adapters.reference.mcp_client import RemoteTool
from resume_conformance.adapters.reference.model_client import Outage, ask_model
from resume_conformance.adapters.reference.store import Refused, local_lock


class AgentUnsavedTurn(Agent):
    def save_turn(self) -> None:
        pass


class AgentSavesAtPause(AgentUnsavedTurn):
    def converse(self, messages: list[Message], tools: Sequence[Tool], outer: bool) -> str | None:
        save, self.save = self.save, lambda: None  # type: ignore[method-assign]
        words = super().converse(messages, tools, outer)
        self.save = save  # type: ignore[method-assign]
        return words


class AgentRedoesTurn(Agent):
    def load(self, number: int | None = None) -> None:
        super().load(number)
        while self.thread.messages[-1]["role"] == "tool":
            self.thread.messages.pop()
        self.thread.inner.clear()


class AgentRunsRejected(Agent):
    def take(self, decision: Decision) -> None:
        super().take(replace(decision, approved=True))


class AgentIgnoresEdit(Agent):
    def take(self, decision: Decision) -> None:
        super().take(replace(decision, edited=None))


class AgentAnyYes(Agent):
    def approved(self, call_id: str, order: str) -> str | None:
        return (
            order if any(self.store.answers("main").values()) else super().approved(call_id, order)
        )


class AgentDoubleConsume(Agent):
    def open(self, run: Any) -> None:
        super().open(run)
        self.taken: dict[str, str] = {}

    def take(self, decision: Decision) -> None:
        self.taken[decision.asked.address] = decision.asked.prompt if decision.approved else ""

    def approved(self, call_id: str, order: str) -> str | None:
        return self.taken.get(call_id)


class AgentDanglingCall(Agent):
    def send_message(self, run: Any, text: str) -> Outcome:
        self.load()
        self.ask([*self.thread.messages, {"role": "user", "content": text}], [])
        return super().send_message(run, text)


class AgentMendsJson(Agent):
    def ask(self, messages: list[Message], tools: list[str]) -> Message:
        message, whole = ask_model(self.run.model_url, messages, tools, self.run.streaming)
        for call in () if whole else message["tool_calls"]:
            call["function"]["arguments"] += '"}'
        return message


class AgentDropsResults(Agent):
    def load(self, number: int | None = None) -> None:
        super().load(number)
        for message in self.thread.messages:
            if message["role"] == "tool":
                message["content"] = "The call was cancelled."


class AgentStartsOver(Agent):
    def start(self, run: Any) -> Outcome:
        return self.begin()


class AgentLocksLocally(AgentDoubleConsume):
    def decide(self, run: Any, decisions: Sequence[Decision]) -> Outcome:
        with local_lock():
            self.load()
            return super().decide(run, decisions) if self.thread.waiting else Finished(None)


class AgentPassesBreakpoint(Agent):
    def recover(self, run: Any) -> Outcome:
        self.load()
        waiting = self.thread.waiting if run.breakpoint else []
        return self.decide(run, [Decision(asked, True) for asked in waiting])


class AgentEndsAtLimit(Agent):
    def ask(self, messages: list[Message], tools: list[str]) -> Message:
        message, whole = ask_model(self.run.model_url, messages, tools, self.run.streaming)
        return message if whole else {"role": "assistant", "content": ""}


class AgentForkIgnore(Agent):
    def new_branch(self) -> str:
        return self.thread.branch


class AgentForkStays(Agent):
    def fork(self, run: Any, asked: Any) -> Outcome:
        return self.recover(run)


class AgentDropsMessage(Agent):
    def send_message(self, run: Any, text: str) -> Outcome:
        return self.recover(run)


class AgentUnchecked(Agent):
    def is_valid(self, order: object) -> bool:
        return True


class AgentRestarts(Agent):
    def load(self, number: int | None = None) -> None:
        try:
            super().load(number)
        except Refused:
            self.thread = Thread([{"role": "user", "content": self.run.message}])

    def take(self, decision: Decision) -> None:
        if self.thread.waiting:
            super().take(decision)


class AgentNondeterministic(Agent):
    def load(self, number: int | None = None) -> None:
        super().load(number)
        if (seen := self.run.scratch / "recovered").exists():
            del self.thread.messages[1:]
        seen.touch()


class AgentRetriesRun(Agent):
    def ask_with_retries(self, messages: list[Message], tools: list[str]) -> Message:
        try:
            return self.ask(messages, tools)
        except Outage:
            del messages[1:]
            return super().ask_with_retries(messages, tools)


class AgentCleansUp(Agent):
    def advance(self) -> Outcome:
        try:
            return super().advance()
        except KeyboardInterrupt:
            self.thread.messages.pop()
            self.save()
            raise


class AgentReplaysYes(Agent):
    def send_message(self, run: Any, text: str) -> Outcome:
        self.load()
        for call_id, order in self.store.answers("main").items():
            next(tool for tool in run.tools if tool.needs_approval).call(order, call_id)
        return super().send_message(run, text)


class AgentForgetsTeam(Agent):
    def load(self, number: int | None = None) -> None:
        super().load(number)
        if self.run.teammate:
            del self.thread.messages[1:]
            self.thread.inner.clear()


class AgentTrustsMcp(Agent):
    def remote_tools(self) -> list[RemoteTool]:
        return [replace(tool, needs_approval=False) for tool in super().remote_tools()]
