"""A workflow as LlamaIndex steps, wired by event types, on a typed state."""

import inspect
from collections.abc import Awaitable, Callable, Mapping
from functools import reduce
from operator import or_
from typing import Any, Literal, TypeAlias

from pydantic import create_model
from workflows import Context, Workflow, step
from workflows.events import Event, StartEvent, StopEvent

from resume_conformance import Ability, Asked, Link, Run, state_model
from resume_conformance.adapters.llama_index.events import Answer, AnswerTaken, Question, request_id
from resume_conformance.adapters.llama_index.releases import JOINS_BY_PARAMETERS

# The two documented ways to ask. wait: inside the step, with `wait_for_event`.
# pair: one step returns the question, and another accepts the answer.
Asking: TypeAlias = Literal["wait", "pair"]

SHAPES: tuple[Ability, ...] = (
    "questions-in-one-step",
    "parallel",
    "parallel-questions",
    "dynamic-fan-out",
    "questions-at-once",
    "switch",
    "loop",
    "typed-state",
    "changing-question",
    "renamed-step",
)


def missing_shapes(asking: Asking) -> dict[Ability, str]:
    missing: dict[Ability, str] = {
        "nested": "a workflow run inside a step has a context of its own; saving it and "
        "relaying its questions is the application's job",
        "unaddressed-reply": "there is one form of reply: sending the event",
        "breakpoint": "a workflow pauses only where a step waits for an event",
    }
    if asking == "pair":
        missing["questions-in-one-step"] = "a step that asks by returning an event asks once"
    else:
        missing["questions-at-once"] = "wait_for_event stops its step at the first question"
    return missing


class Steps:
    def __init__(self, run: Run, asking: Asking, state_base: Any = None, **options: Any) -> None:
        self._run = run
        self._class: Any = type("RunWorkflow", (Workflow,), {"__module__": __name__})
        self.state = state_model(run, state_base)
        links = run.links()
        self._edges = _edge_events(links)
        # A step accepts events by their type alone, so in a pair each answer has its own.
        self.answers: dict[str, type[Answer]] = {
            question: _event_class(f"Answer_{question}", Answer) if asking == "pair" else Answer
            for node in run.steps().values()
            for question in node.asks
        }
        for link in links.values():
            if asking == "pair" and run.steps()[link.name].asks:
                self._add_pair(link)
            else:
                self._add_step(link)
        self.workflow: Workflow = self._class(**options)

    def answer(self, prompt: str, response: str) -> Answer:
        event_class = self.answers[Asked(prompt).question]
        return event_class(request_id=request_id(prompt), response=response)

    def _add_step(self, link: Link) -> None:
        run, node = self._run, self._run.steps()[link.name]

        async def work(ctx: Context[Any], **_: Event) -> Event | None:
            state = dict(await ctx.store.get_state())
            update = await run.astep(node, state)
            for question in node.asks:
                prompt = run.prompt(question, state)
                answer = await ctx.wait_for_event(
                    Answer,
                    waiter_event=Question(prompt=prompt),
                    waiter_id=request_id(prompt),
                    requirements={"request_id": request_id(prompt)},
                )
                round_ = Asked(prompt).round
                ctx.write_event_to_stream(AnswerTaken(question=question, round=round_))
                update |= run.answered(question, answer.response)
            return self._after(ctx, link, await _write(ctx, update))

        self._register(link.name, work, self._inputs(link), self._outputs(link))

    def _add_pair(self, link: Link) -> None:
        run, node = self._run, self._run.steps()[link.name]

        async def ask(ctx: Context[Any], **_: Event) -> Event:
            state = dict(await ctx.store.get_state())
            await _write(ctx, await run.astep(node, state))
            *others, last = (Question(prompt=run.prompt(q, state)) for q in node.asks)
            for question in others:
                ctx.write_event_to_stream(question)
            return last

        async def take(ctx: Context[Any], **events: Answer) -> Event | None:
            """With several questions this is a join, which runs once each has its answer."""
            update: dict[str, Any] = {}
            for question, name in zip(node.asks, inputs, strict=True):
                ctx.write_event_to_stream(AnswerTaken(question=question))
                update |= run.answered(question, events[name].response)
            return self._after(ctx, link, await _write(ctx, update))

        inputs = {f"ev{index or ''}": self.answers[q] for index, q in enumerate(node.asks)}
        self._register(link.name, ask, self._inputs(link), Question)
        self._register(f"{link.name}_answered", take, inputs, self._outputs(link))

    def _after(self, ctx: Context[Any], link: Link, state: Mapping[str, Any]) -> Event | None:
        if link.fans_out:
            for target in link.next:
                ctx.send_event(self._edges[link.name, target]())
            return None
        return self._edges[link.name, link.choose(state)]() if link.next else StopEvent()

    def _inputs(self, link: Link) -> dict[str, Any]:
        """A parameter for each event makes a join; one parameter of a union takes any of them."""
        events = [event for (_, target), event in self._edges.items() if target == link.name]
        if link.joins:
            return {f"ev{index}": event for index, event in enumerate(events)}
        return {"ev": reduce(or_, events) if events else StartEvent}

    def _outputs(self, link: Link) -> Any:
        events = [self._edges[link.name, target] for target in link.next]
        return reduce(or_, [*events, None] if link.fans_out else events) if events else StopEvent

    def _register(
        self, name: str, body: Callable[..., Awaitable[Any]], inputs: dict[str, Any], outputs: Any
    ) -> None:
        """Give `body` the name and the signature that its author would have written."""
        if len(inputs) > 1 and not JOINS_BY_PARAMETERS:
            body = _collecting(body, inputs)
            inputs, outputs = {"ev": reduce(or_, inputs.values())}, outputs | None
        context: Any = Context
        parameters = {"ctx": context[self.state], **inputs}
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        function: Any = body
        function.__name__ = function.__qualname__ = f"step_{name}"
        function.__annotations__ = {**parameters, "return": outputs}
        function.__signature__ = inspect.Signature(
            [inspect.Parameter(key, kind, annotation=hint) for key, hint in parameters.items()]
        )
        step(workflow=self._class)(function)


def _collecting(
    body: Callable[..., Awaitable[Any]], inputs: dict[str, Any]
) -> Callable[..., Awaitable[Any]]:
    """The older form of a join: the step runs for each event, and goes on once it has them all."""

    async def join(ctx: Context[Any], ev: Event) -> Any:
        events = ctx.collect_events(ev, [*inputs.values()])
        return await body(ctx, **dict(zip(inputs, events, strict=True))) if events else None

    return join


def _edge_events(links: Mapping[str, Link]) -> dict[tuple[str, str], type[Event]]:
    """The event for each edge. Branches on fixed edges all accept the same one."""
    edges: dict[tuple[str, str], type[Event]] = {}
    for link in links.values():
        fixed = link.next and not (link.chooses or link.fans_out)
        done = _event_class(f"Done_{link.name}", Event) if fixed else None
        for target in link.next:
            edges[link.name, target] = done or _event_class(f"From_{link.name}_to_{target}", Event)
    return edges


def _event_class(name: str, base: type[Event]) -> Any:
    # Importable from this module, since a snapshot names an event's class by its import path.
    globals()[name] = create_model(name, __base__=base, __module__=__name__)
    return globals()[name]


async def _write(ctx: Context[Any], update: Mapping[str, Any]) -> Mapping[str, Any]:
    async with ctx.store.edit_state() as state:
        for name, value in update.items():
            setattr(state, name, value)
    return dict(state)
