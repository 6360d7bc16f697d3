"""A workflow as an `@entrypoint` that calls one `@task` for each step."""

from collections.abc import Callable, Mapping
from concurrent.futures import Future
from functools import partial
from typing import Any

from langgraph.func import entrypoint, task

from resume_conformance import Link, Run, Step
from resume_conformance.adapters.langgraph.adapter import Graph, Saver
from resume_conformance.adapters.langgraph.graph import with_answers
from resume_conformance.adapters.langgraph.sqlite import OnSqlite

Update = dict[str, Any]

_ONE_CHECKPOINT = (
    "the Functional API saves every task's result in the one checkpoint of its entrypoint, "
    "so there is no checkpoint at a question to go back to"
)


class Functional(OnSqlite):
    lacks = {  # noqa: RUF012
        "typed-state": "the Functional API keeps state in local variables, with no schema",
        "breakpoint": "a task is no node, so `interrupt_before` cannot name it",
        "fork": _ONE_CHECKPOINT,
        "fork-with-answer": _ONE_CHECKPOINT,
    }
    # A task holds its thread while it waits for another, and the default pool follows the CPUs.
    settings = {"max_concurrency": 64}  # noqa: RUF012

    def compile(self, run: Run, saver: Saver) -> Graph:
        @entrypoint(checkpointer=saver)
        def workflow(no_input: object) -> Update:
            return _follow(run, next(iter(run.links().values())), {})

        return workflow


def _follow(run: Run, link: Link | None, state: Mapping[str, Any]) -> Update:
    """Run from a node to the end of its workflow or branch, and return all that was written."""
    written: Update = {}
    while link:
        written |= _run_node(run, link, {**state, **written})
        futures = [_start(run, branch, {**state, **written}) for branch in run.branches(link)]
        for future in futures:
            written |= future.result()
        link = run.after(link, {**state, **written})
    return written


def _run_node(run: Run, link: Link, state: Mapping[str, Any]) -> Update:
    if isinstance(link.node, Step):
        return _start(run, [link], state).result()
    first, *_ = run.links(link.node.workflow).values()

    @entrypoint()
    def nested(given: Update) -> Update:
        return _follow(run, first, given)

    written: Update = nested.invoke(dict(state))
    return written


def _start(run: Run, chain: list[Link], state: Mapping[str, Any]) -> Future[Update]:
    """Start a step's task, or a task that works through a longer branch."""
    first = chain[0]
    if len(chain) == 1 and isinstance(first.node, Step):
        return _task(first.name, partial(_step, run, first.node, state))
    return _task(f"{first.name}_branch", partial(_follow, run, first, state))


def _task(name: str, body: Callable[[], Update]) -> Future[Update]:
    def function() -> Update:
        return body()

    function.__name__ = name
    return task(function)()


def _step(run: Run, step: Step, state: Mapping[str, Any]) -> Update:
    return with_answers(run, step, state, run.step(step, state))
