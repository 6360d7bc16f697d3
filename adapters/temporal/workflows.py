"""Any workflow as a Temporal workflow. Steps are activities, and sub-workflows are children."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import make_dataclass, replace
from datetime import timedelta
from typing import Any, ClassVar

from temporalio import activity, workflow
from temporalio.common import RawValue, RetryPolicy

from resume_conformance.adapters.api import Run
from resume_conformance.scenarios.graph.state import says_yes
from resume_conformance.scenarios.graph.workflow import (
    Block,
    Loop,
    Nested,
    Parallel,
    Step,
    Switch,
    walk,
)

# No node has this name.
MAIN = "Main"
# The server learns that a worker has died only when its task times out.
DEATH_NOTICED = timedelta(seconds=2)
HEARTBEAT = timedelta(seconds=0.2)
# By default an activity is retried for ever, so a value that cannot be encoded would never fail.
_RETRIES = RetryPolicy(timedelta(seconds=0.02), backoff_coefficient=1, maximum_attempts=20)


def state_class(run: Run) -> type[Any]:
    fields = [(name, field.type, field.default) for name, field in run.fields.items()]
    return make_dataclass("RunState", fields, frozen=True)


def activity_for(run: Run, step: Step, schema: type[Any]) -> Callable[..., Any]:
    async def body(state: Any) -> Any:
        beating = asyncio.create_task(_beat())
        try:
            return replace(state, **await run.astep(step, vars(state)))
        finally:
            beating.cancel()

    body.__annotations__ = {"state": schema, "return": schema}
    return activity.defn(name=step.name)(body)


async def _beat() -> None:
    while True:
        await asyncio.sleep(HEARTBEAT.total_seconds())
        activity.heartbeat()


@workflow.defn(dynamic=True, sandboxed=False)
class AnyWorkflow:
    """Its type is `MAIN` or a sub-workflow's name. Temporal makes the instances, so the worker
    sets `run` and `schema` on the class."""

    run: ClassVar[Run]
    schema: ClassVar[type[Any]]

    def __init__(self) -> None:
        self._answers: dict[str, str] = {}
        self._asked: list[str] = []

    @workflow.run
    async def follow(self, arguments: Sequence[RawValue]) -> Any:
        whole = self.run.workflow
        parts = {b.name: b.workflow for b in walk(whole.blocks) if isinstance(b, Nested)}
        blocks = (parts | {MAIN: whole})[workflow.info().workflow_type].blocks
        state = workflow.payload_converter().from_payload(arguments[0].payload, self.schema)
        return await self._chain(blocks, state)

    @workflow.signal
    def answer(self, prompt: str, answer: str) -> None:
        self._answers[prompt] = answer

    @workflow.query
    def open_questions(self) -> list[str]:
        return self._asked

    async def _chain(self, blocks: Sequence[Block], state: Any) -> Any:
        for block in blocks:
            match block:
                case Step():
                    state = await self._step(block, state)
                case Switch():
                    route = block.yes if says_yes(block, vars(state)) else block.no
                    state = await self._chain(route, state)
                case Loop():
                    state = await self._chain(block.body * block.rounds, state)
                case Parallel():
                    state = await self._branches(block, state)
                case Nested():
                    state = await workflow.execute_child_workflow(
                        block.name, state, result_type=self.schema, task_timeout=DEATH_NOTICED
                    )
        return state

    async def _step(self, step: Step, state: Any) -> Any:
        state = await workflow.execute_activity(
            step.name,
            state,
            result_type=self.schema,
            start_to_close_timeout=timedelta(hours=1),
            heartbeat_timeout=DEATH_NOTICED,
            retry_policy=_RETRIES,
        )
        for question in step.asks:
            answer = await self._ask(self.run.prompt(question, vars(state)))
            state = replace(state, **self.run.answered(question, answer))
        return state

    async def _ask(self, prompt: str) -> str:
        self._asked.append(prompt)
        await workflow.wait_condition(lambda: prompt in self._answers)
        self._asked.remove(prompt)
        return self._answers[prompt]

    async def _branches(self, block: Parallel, state: Any) -> Any:
        ends = await asyncio.gather(*(self._chain(branch, state) for branch in block.branches))
        before = vars(state)
        changes = {k: v for end in ends for k, v in vars(end).items() if v != before[k]}
        return replace(state, **changes)
