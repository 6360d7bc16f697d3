"""Turns a workflow into the Flow subclass that a user would write for it."""

# Evaluating `Flow[Any]` would build a Pydantic class each time.
from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

import crewai.flow
from crewai.flow.flow import Flow, FlowState, and_, listen, or_, router, start

from resume_conformance import Link, Run, Step, state_model
from resume_conformance.adapters.crewai import releases
from resume_conformance.adapters.crewai.question_order import QuestionOrder

Method = Callable[..., Any]


class PausingProvider:
    """The documented way to wait for an answer that another process will get."""

    def request_feedback(self, context: crewai.flow.PendingFeedbackContext, flow: Flow[Any]) -> str:
        raise crewai.flow.HumanFeedbackPending(context=context)


class Parts(NamedTuple):
    """Where a recipe comes in: the state's base, who takes questions, and a method's wrapper."""

    state: type[FlowState] = FlowState
    provider: Any = PausingProvider()
    wrap: Method = lambda method: method


def flow_class(run: Run, parts: Parts) -> type[Flow[Any]]:
    """A method for each step, a listener for each answer, and a router for each choice."""
    links = run.links().values()
    triggers = defaultdict(list)
    for link in links:
        for name in link.next:
            triggers[name].append(_label(name) if link.chooses else _last_method(link))
    order = QuestionOrder(_step_method(link) for link in links if _asks(link))
    methods = {}
    for link in links:
        for name, decorator, method in _methods(run, link, triggers[link.name], parts, order):
            method.__name__ = name
            methods[name] = decorator(method)
    built: type[Flow[Any]] = releases.flow_with(state_model(run, parts.state), methods)
    return built


def state_of(flow: Any) -> dict[str, Any]:
    return {name: value for name, value in releases.state_in(flow) if name != "id"}


def _methods(
    run: Run, link: Link, triggers: list[str], parts: Parts, order: QuestionOrder
) -> Iterator[tuple[str, Method, Method]]:
    step = link.node
    assert isinstance(step, Step)

    def do_step(self: Flow[Any]) -> None:
        _update(self, run.step(step, state_of(self)))

    def ask(self: Flow[Any]) -> str:
        with order.turn(_step_method(link)):
            do_step(self)
        return run.prompt(step.asks[0], state_of(self))

    # The harness settles a worker only at steps. These two methods are our additions, so they
    # wait for the checkpoint before them themselves, and add no race between two checkpoints.
    def keep_answer(self: Flow[Any], result: Any) -> None:
        releases.wait_for_checkpoints()
        if not hasattr(result, "feedback"):
            raise ValueError(f"the listener of {step.name} got {result!r} in place of its feedback")
        _update(self, run.answered(step.asks[0], result.feedback))

    def choose(self: Flow[Any]) -> str:
        releases.wait_for_checkpoints()
        return _label(link.choose(state_of(self)))

    if step.asks:
        ask.__name__ = _step_method(link)
        # Only `emit` needs a model, but some releases build the default one's client on each reply.
        asking = crewai.flow.human_feedback(message=step.asks[0], llm=None, provider=parts.provider)
        yield _step_method(link), _trigger(link, triggers), asking(parts.wrap(ask))
        yield _last_method(link), listen(_step_method(link)), parts.wrap(keep_answer)
    else:
        yield _step_method(link), _trigger(link, triggers), parts.wrap(do_step)
    if link.chooses:
        yield f"route_{link.name}", router(_last_method(link)), parts.wrap(choose)


def _trigger(link: Link, triggers: list[str]) -> Method:
    if not triggers:
        return start()
    if len(triggers) == 1:
        return listen(triggers[0])
    return listen(and_(*triggers) if link.joins else or_(*triggers))


def _update(flow: Flow[Any], update: Mapping[str, Any]) -> None:
    for name, value in update.items():
        setattr(flow.state, name, value)


# The prefixes keep a step's name from hiding an attribute of Flow, such as `ask` or `resume`.
def _step_method(link: Link) -> str:
    return f"do_{link.name}"


def _last_method(link: Link) -> str:
    return f"answered_{link.name}" if _asks(link) else _step_method(link)


def _asks(link: Link) -> bool:
    return isinstance(link.node, Step) and bool(link.node.asks)


def _label(name: str) -> str:
    return f"to_{name}"
