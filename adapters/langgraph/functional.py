"""A workflow as an `@entrypoint` that calls one `@task` for each step."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from typing import Any

from langgraph.func import entrypoint, task

from resume_conformance.adapters.api import Run
from resume_conformance.adapters.langgraph.adapter import Graph, Saver
from resume_conformance.adapters.langgraph.graph import with_answers
from resume_conformance.adapters.langgraph.sqlite import OnSqlite
from resume_conformance.scenarios.graph.state import State, says_yes
from resume_conformance.scenarios.graph.workflow import (
    Block,
    Loop,
    Nested,
    Node,
    Parallel,
    Step,
    Switch,
)

Update = dict[str, Any]

_ONE_CHECKPOINT = (
    "the Functional API saves every task's result in the one checkpoint of its entrypoint, "
    "so there is no checkpoint at a question to go back to"
)


class Functional(OnSqlite):
    lacks = {  # noqa: RUF012
        "typed-state": "the Functional API keeps state in local variables, with no schema",
        "fork": _ONE_CHECKPOINT,
        "fork-with-answer": _ONE_CHECKPOINT,
    }
    # A task holds its thread while it waits for another, and the default pool follows the CPUs.
    settings = {"max_concurrency": 64}  # noqa: RUF012

    def compile(self, run: Run, saver: Saver) -> Graph:
        @entrypoint(checkpointer=saver)
        def workflow(no_input: object) -> Update:
            return _follow(run, run.workflow.blocks, {})

        return workflow


def _follow(run: Run, blocks: tuple[Block, ...], state: State) -> Update:
    """Run blocks in order, and return all that they wrote."""
    written: Update = {}
    for block in blocks:
        written |= _run_block(run, block, {**state, **written})
    return written


def _run_block(run: Run, block: Block, state: State) -> Update:
    match block:
        case Step():
            return _start(run, (block,), state).result()
        case Nested():

            @entrypoint()
            def nested(given: Update) -> Update:
                return _follow(run, block.workflow.blocks, given)

            written: Update = nested.invoke(dict(state))
            return written
        case Parallel():
            futures = [_start(run, branch, state) for branch in block.branches]
            return {name: value for each in futures for name, value in each.result().items()}
        case Switch():
            return _follow(run, block.yes if says_yes(block, state) else block.no, state)
        case Loop():
            return _follow(run, block.body * block.rounds, state)


def _start(run: Run, chain: tuple[Node, ...], state: State) -> Future[Update]:
    """Start a step's task, or a task that works through a longer branch."""
    first = chain[0]
    if len(chain) == 1 and isinstance(first, Step):
        return _task(first.name, partial(_step, run, first, state))
    return _task(f"{first.name}_branch", partial(_follow, run, chain, state))


def _task(name: str, body: Callable[[], Update]) -> Future[Update]:
    def function() -> Update:
        return body()

    function.__name__ = name
    return task(function)()


def _step(run: Run, step: Step, state: State) -> Update:
    return with_answers(run, step, state, run.step(step, state))
