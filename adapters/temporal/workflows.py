"""Any workflow as a Temporal workflow. Steps are activities, and sub-workflows are children."""

import asyncio
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import make_dataclass, replace
from datetime import timedelta
from typing import Any, ClassVar

from temporalio import activity, workflow
from temporalio.common import RawValue, RetryPolicy

from resume_conformance import Asked, Link, Nested, Run, Step

Links = Mapping[str, Link]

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
    sets `run`, `schema` and `one_slot` on the class."""

    run: ClassVar[Run]
    schema: ClassVar[type[Any]]
    one_slot: ClassVar[bool]
    """Whether it keeps only the latest answer, and not each under its question."""

    def __init__(self) -> None:
        self._answers: dict[str, str] = {}
        self._asked: list[str] = []

    @workflow.run
    async def follow(self, arguments: Sequence[RawValue]) -> Any:
        links = dict(_workflows(self.run, MAIN, self.run.links()))[workflow.info().workflow_type]
        state = workflow.payload_converter().from_payload(arguments[0].payload, self.schema)
        return await self._chain(next(iter(links.values())), state)

    @workflow.signal
    def answer(self, prompt: str, answer: str) -> None:
        self._answers[self._slot(prompt)] = answer

    @workflow.update
    def answer_as_update(self, prompt: str, answer: str) -> None:
        self.answer(prompt, answer)

    @workflow.query
    def open_questions(self) -> list[str]:
        return self._asked

    async def _chain(self, link: Link | None, state: Any) -> Any:
        """Run from a node to the end of its workflow or branch."""
        while link:
            if isinstance(link.node, Step):
                state = await self._step(link.node, state)
            else:
                state = await workflow.execute_child_workflow(
                    link.name, state, result_type=self.schema, task_timeout=DEATH_NOTICED
                )
            if branches := self.run.branches(link):
                ends = await asyncio.gather(*(self._chain(first, state) for first, *_ in branches))
                state = replace(state, **self.run.merged(vars(state), map(vars, ends)))
            link = self.run.after(link, vars(state))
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
        for together in [step.asks] if step.at_once else [(each,) for each in step.asks]:
            prompts = [self.run.prompt(question, vars(state)) for question in together]
            answers = await asyncio.gather(*map(self._ask, prompts))
            for question, answer in zip(together, answers, strict=True):
                state = replace(state, **self.run.answered(question, answer))
        return state

    def _slot(self, prompt: str) -> str:
        asked = Asked(prompt)
        return "" if self.one_slot else f"{asked.question}:{asked.round}"

    async def _ask(self, prompt: str) -> str:
        self._asked.append(prompt)
        slot = self._slot(prompt)
        await workflow.wait_condition(lambda: slot in self._answers)
        self._asked.remove(prompt)
        return self._answers.pop(slot)


def _workflows(run: Run, name: str, links: Links) -> Iterator[tuple[str, Links]]:
    """A workflow and all of its sub-workflows, each with its name."""
    yield name, links
    for link in links.values():
        if isinstance(link.node, Nested):
            yield from _workflows(run, link.name, run.links(link.node.workflow))
