"""Steps and questions as AgentChat agents that need no model."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, TypeAlias

from autogen_agentchat.agents import BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import BaseChatMessage, HandoffMessage, StructuredMessage
from autogen_core import CancellationToken
from pydantic import create_model

from resume_conformance import Run, Step, state_model

# Steps have lower-case names, so a capital keeps ours apart from theirs.
USER = "User"
# The metadata key under which a question names the agent that takes its answer.
REPLY_TO = "reply_to"

# The agent to hand off to, given the state. None speaks without a handoff.
Route: TypeAlias = Callable[[Mapping[str, Any]], str | None]


class Messages:
    """The two message types that carry the run's typed state from agent to agent."""

    def __init__(self, run: Run) -> None:
        model = state_model(run)
        self.plain: Any = StructuredMessage[model]  # type: ignore[valid-type]
        self.handoff: Any = create_model(
            "StateHandoff",
            __base__=HandoffMessage,
            type=(Literal["StateHandoff"], "StateHandoff"),
            state=(model, ...),
        )
        self.types: list[Any] = [self.plain, self.handoff]


def state_in(message: object) -> dict[str, Any]:
    """The state that a message carries. The user's messages carry none."""
    if isinstance(message, StructuredMessage):
        return dict(message.content)
    return dict(getattr(message, "state", {}))


def agent_names(step: Step) -> list[str]:
    """The agent for a step's body, then the one that takes each of its answers."""
    return [step.name, *(f"Take_{question}" for question in step.asks)]


def step_agents(run: Run, messages: Messages, step: Step, route: Route) -> list["StepAgent"]:
    return [StepAgent(run, messages, step, part, route) for part in range(len(step.asks) + 1)]


class StepAgent(BaseChatAgent):
    """Part 0 runs a step's body, and part n takes its nth answer. Then it asks, or moves on."""

    def __init__(self, run: Run, messages: Messages, step: Step, part: int, route: Route) -> None:
        super().__init__(agent_names(step)[part], description=step.name)
        self._run, self._messages = run, messages
        self._step, self._part, self._route = step, part, route
        # An agent is sent only what others said since its last turn, so it keeps its own word.
        self._said: list[BaseChatMessage] = []

    @property
    def produced_message_types(self) -> Sequence[type[BaseChatMessage]]:
        return [HandoffMessage, *self._messages.types]

    async def on_messages(
        self, messages: Sequence[BaseChatMessage], cancellation_token: CancellationToken
    ) -> Response:
        state = self._merge([*self._said, *messages])
        if self._part == 0:
            state |= await self._run.astep(self._step, state)
        elif messages and messages[-1].source == USER:
            state |= self._run.answered(self._step.asks[self._part - 1], messages[-1].to_text())
        self._said = [self._message(state)]
        return Response(chat_message=self._said[0])

    async def on_reset(self, cancellation_token: CancellationToken) -> None:
        self._said = []

    async def save_state(self) -> Mapping[str, Any]:
        return {"said": [message.dump() for message in self._said]}

    async def load_state(self, state: Mapping[str, Any]) -> None:
        types = {kind.__name__: kind for kind in self._messages.types}
        self._said = [types[message["type"]].load(message) for message in state["said"]]

    def _merge(self, heard: Sequence[BaseChatMessage]) -> dict[str, Any]:
        state: dict[str, Any] = {}
        for message in heard:
            for name, value in state_in(message).items():
                # A branch's message holds defaults where its siblings wrote.
                if name not in state or value != self._run.fields[name].default:
                    state[name] = value
        return state

    def _message(self, state: Mapping[str, Any]) -> Any:
        handoff = partial(self._messages.handoff, source=self.name, state=state)
        if self._part < len(self._step.asks):
            prompt = self._run.prompt(self._step.asks[self._part], state)
            taker = agent_names(self._step)[self._part + 1]
            return handoff(target=USER, content=prompt, metadata={REPLY_TO: taker})
        if target := self._route(state):
            return handoff(target=target, content="")
        return self._messages.plain(source=self.name, content=state)
