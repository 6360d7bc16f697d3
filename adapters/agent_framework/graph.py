"""A workflow as Agent Framework executors and edges. Both hosts run the same graph."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

from agent_framework import (
    Case,
    CheckpointStorage,
    Default,
    Executor,
    WorkflowBuilder,
    WorkflowContext,
    WorkflowExecutor,
    handler,
    response_handler,
)
from agent_framework import Workflow as NativeWorkflow

from resume_conformance import Ability, Asked, Link, Run, Step
from resume_conformance.adapters.agent_framework import releases

SHAPES: tuple[Ability, ...] = (
    "questions-in-one-step",
    "parallel",
    "parallel-questions",
    "dynamic-fan-out",
    "questions-at-once",
    "switch",
    "loop",
    "nested",
    "changing-question",
    "renamed-step",
)
NO_API: dict[Ability, str] = {
    "typed-state": "shared state has no schema, and of a message only the class is checked",
    "unaddressed-reply": "every response is keyed by its request's id",
    "breakpoint": "a workflow pauses only for request_info",
}


@dataclass
class Progress:
    """The message between executors. A sub-workflow cannot see its parent's shared state."""

    state: dict[str, Any]
    sender: str


Context: TypeAlias = WorkflowContext[Progress, Progress]


class StepExecutor(Executor):
    def __init__(self, run: Run, step: Step, is_last: bool) -> None:
        super().__init__(id=step.name)
        self._run, self._step, self._is_last = run, step, is_last

    @handler
    async def begin(self, task: str, ctx: Context) -> None:
        await self._enter({}, ctx)

    @handler
    async def follow(self, progress: Progress, ctx: Context) -> None:
        await self._enter(progress.state, ctx)

    @handler
    async def join(self, branches: list[Progress], ctx: Context) -> None:
        # Each field comes from the branch that writes it: in a loop, the others hold an old value.
        owned = _owned_fields(self._run, self._run.links())
        state = dict(branches[0].state)
        for branch in branches:
            state |= {k: v for k, v in branch.state.items() if k in owned[branch.sender]}
        await self._enter(state, ctx)

    @response_handler
    async def take_answer(self, prompt: str, answer: str, ctx: Context) -> None:
        question = Asked(prompt).question
        state = ctx.get_state(self.id, {}) | self._run.answered(question, answer)
        if not self._step.at_once:
            await self._go_on(state, self._step.asks.index(question) + 1, ctx)
        elif waiting := set(ctx.get_state(f"{self.id}:waiting")) - {question}:
            ctx.set_state(f"{self.id}:waiting", sorted(waiting))
            ctx.set_state(self.id, state)
        else:
            await self._go_on(state, len(self._step.asks), ctx)

    async def _enter(self, state: dict[str, Any], ctx: Context) -> None:
        await self._go_on(state | await self._run.astep(self._step, state), 0, ctx)

    async def _go_on(self, state: dict[str, Any], answered: int, ctx: Context) -> None:
        if left := self._step.asks[answered:]:
            ctx.set_state(self.id, state)
            if self._step.at_once:
                ctx.set_state(f"{self.id}:waiting", list(left))
            for question in left if self._step.at_once else left[:1]:
                await ctx.request_info(self._run.prompt(question, state), str)
        elif self._is_last:
            await ctx.yield_output(Progress(state, self.id))
        else:
            await ctx.send_message(Progress(state, self.id))


def _owned_fields(run: Run, links: Mapping[str, Link]) -> dict[str, list[str]]:
    """The fields that each parallel branch writes, by the last step of the branch."""
    owned = {}
    for link in links.values():
        for branch in run.branches(link):
            *_, last = run.steps(branch[-1].node)
            owned[last] = [field for each in branch for field in run.writes(each.node)]
        if not isinstance(link.node, Step):
            owned |= _owned_fields(run, run.links(link.node.workflow))
    return owned


def workflow_name(run: Run) -> str:
    """Checkpoints and work items are found by this name, so each run has its own."""
    return f"run-{run.id}"


def build(run: Run, storage: CheckpointStorage | None = None) -> NativeWorkflow:
    return _build(run, run.links(), workflow_name(run), storage)


def _build(
    run: Run, links: Mapping[str, Link], name: str, storage: CheckpointStorage | None
) -> NativeWorkflow:
    executors = {link.name: _executor(run, link) for link in links.values()}
    in_order = list(executors.values())
    builder = WorkflowBuilder(
        name=name,
        start_executor=in_order[0],
        checkpoint_storage=storage,
        **releases.output_from(in_order[-1]),
    )
    for link in links.values():
        node = executors[link.name]
        following = [executors[name] for name in link.next if not links[name].joins]
        if link.joins:
            builder.add_fan_in_edges([executors[name] for name in link.joins], node)
        if link.chooses:
            first = Case(partial(_chooses_first, link), following[0])
            builder.add_switch_case_edge_group(node, [first, Default(following[1])])
        elif link.fans_out:
            builder.add_multi_selection_edge_group(node, following, lambda _, targets: targets)
        elif len(following) > 1:
            builder.add_fan_out_edges(node, following)
        elif following:
            builder.add_edge(node, following[0])
    return builder.build()


def _executor(run: Run, link: Link) -> Executor:
    if isinstance(link.node, Step):
        return StepExecutor(run, link.node, is_last=not link.next)
    inner = _build(run, run.links(link.node.workflow), f"{workflow_name(run)}-{link.name}", None)
    return WorkflowExecutor(inner, id=link.name, propagate_request=True)


def _chooses_first(link: Link, progress: Progress) -> bool:
    return link.choose(progress.state) == link.next[0]
