"""LlamaIndex's `FunctionAgent`, under the checkpoint loop that its docs give for any workflow."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.tools import FunctionTool
from llama_index.core.utils import get_tokenizer
from llama_index.llms.openai_like import OpenAILike
from workflows import Context
from workflows.events import (
    Event,
    HumanResponseEvent,
    InputRequiredEvent,
    StepState,
    StepStateChanged,
    UnhandledEvent,
    WorkflowIdleEvent,
)

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Asked,
    Decision,
    Finished,
    Outcome,
    Parked,
    Tool,
)
from resume_conformance.adapters.llama_index.snapshot import Marker

# An agent's memory needs it, and each worker would read its tables again.
get_tokenizer()


class Question(InputRequiredEvent):
    order: str


class Answer(HumanResponseEvent):
    order: str
    yes: bool


class LlamaIndexAgent(AgentAdapter):
    supports = frozenset({"streaming", "handoff", "typed-state", "cancel"})
    lacks: Mapping[Ability, str] = {
        "edited-arguments": "the tool itself asks, so an edit would be the application's own code",
        "sub-agent": "an agent that runs inside a tool keeps a context of its own, which the outer "
        "one does not save",
        "breakpoint": "an agent pauses only where a tool waits for an event",
        "fork": "the application chooses the snapshot from which a run starts",
        "retries": "an agent's steps take no retry policy",
        "named-start": "no id finds a snapshot, so a second start is another run",
        "concurrent-replies": "storage is left to the application",
        **dict.fromkeys(
            ("write-faults", "damage-store", "erase-store"), "storage is left to the application"
        ),
    }

    def open(self, run: AgentRun) -> None:
        llm = llm_of(run)

        def agent(tools: Sequence[Tool], **names: Any) -> FunctionAgent:
            offered: list[Any] = [*map(_tool, tools)]
            return FunctionAgent(llm=llm, tools=offered, streaming=run.streaming, **names)

        self.agent: FunctionAgent | AgentWorkflow
        if mate := run.teammate:
            first = agent(run.tools, name="first", description="Takes an order.")
            second = agent(mate.tools, name=mate.name, description=mate.description)
            self.agent = AgentWorkflow([first, second], root_agent="first")
        else:
            self.agent = agent(run.tools)
        self.saved = run.store / "snapshot.json"

    async def start(self, run: AgentRun) -> Outcome:
        return await self._follow(self.agent.run(run.message))

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._follow(self.agent.run(text, ctx=self._load()))

    async def recover(self, run: AgentRun) -> Outcome:
        return await self._follow(self.agent.run(ctx=self._load()))

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        answers = [Answer(order=d.asked.address, yes=d.approved) for d in decisions]
        return await self._follow(self.agent.run(ctx=self._load()), *answers)

    def _load(self) -> Context[Any]:
        return Context.from_dict(self.agent, json.loads(self.saved.read_bytes()))

    def _save(self, context: Context[Any]) -> dict[str, Any]:
        snapshot, partial = context.to_dict(), self.saved.with_suffix(".partial")
        partial.write_text(json.dumps(snapshot))
        partial.replace(self.saved)
        return snapshot

    async def _follow(self, handler: Any, *answers: Event) -> Outcome:
        for event in (*answers, Marker()):
            await handler.send_event(event)
        all_read = False
        async for event in handler.stream_events(expose_internal=True):
            if isinstance(event, StepStateChanged) and event.step_state == StepState.NOT_RUNNING:
                self._save(handler.ctx)
            elif isinstance(event, UnhandledEvent) and event.event_type == Marker.__name__:
                all_read = True
            elif isinstance(event, WorkflowIdleEvent) and all_read:
                # Only a snapshot lists the open questions.
                waiters = self._save(handler.ctx)["workers"]["call_tool"]["collected_waiters"]
                if waiters:
                    await handler.cancel_run()
                    return Parked([Asked(each["waiter_id"], each["waiter_id"]) for each in waiters])
        await handler
        self._save(handler.ctx)
        return Finished(None)


def llm_of(run: AgentRun) -> OpenAILike:
    return OpenAILike(
        model="scripted",
        api_base=run.model_url,
        api_key="none",
        is_chat_model=True,
        is_function_calling_model=True,
    )


def _tool(given: Tool) -> FunctionTool:
    async def call(ctx: Context, order: str) -> str:
        if given.needs_approval:
            answer = await ctx.wait_for_event(
                Answer,
                waiter_id=order,
                waiter_event=Question(order=order),
                requirements={"order": order},
            )
            if not answer.yes:
                return "The user said no."
        return await given.acall(order)

    return FunctionTool.from_defaults(async_fn=call, name=given.name, description=given.description)
