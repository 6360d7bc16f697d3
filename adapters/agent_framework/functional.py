"""A workflow as a `@workflow` function, which saves a checkpoint after each `@step`."""

import asyncio
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise
from typing import Any

from agent_framework import RunContext

from resume_conformance import (
    Ability,
    Asked,
    Damage,
    Finished,
    Link,
    Outcome,
    Parked,
    Run,
    damaged_json,
)
from resume_conformance.adapters.agent_framework import releases
from resume_conformance.adapters.agent_framework.file import FileAdapter, Storage
from resume_conformance.adapters.agent_framework.graph import workflow_name

Fields = dict[str, Any]


class FunctionalAdapter(FileAdapter):
    supports: Collection[Ability] = [name for name in FileAdapter.supports if name != "nested"]
    lacks: Mapping[Ability, str] = {
        **FileAdapter.lacks,
        "typed-state": "state lives in the workflow function's variables, with no schema",
        "nested": "a @workflow that another one runs has checkpoints and requests of its own",
    }

    async def damage_store(self, run: Run, damage: Damage) -> bool:
        latest = await Storage(run).latest_id()
        if latest is None:
            return False
        path = run.store / f"{latest}.json"
        path.write_text(damaged_json(path.read_text("utf-8"), damage, "state"), "utf-8")
        return True

    async def _drive(self, run: Run, **arguments: Any) -> Outcome:
        result = await _workflow(run, self._storage).run(**arguments)
        if requests := result.get_request_info_events():
            parked = await self._storage.latest_id()
            return Parked(
                [Asked(r.data, {"request": r.request_id, "checkpoint": parked}) for r in requests]
            )
        outputs = result.get_outputs()
        return Finished(outputs[-1] if outputs else None)


def _request_id(prompt: str) -> str:
    asked = Asked(prompt)
    return f"{asked.question}:{asked.round}"


class _LastAsksFirst:
    """Of branches that ask, chance would pick which gets to its question first. Here it is the
    last one, since that is the order in which the framework drops an answer."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._ahead: dict[str, str] = {}
        self._arrived = defaultdict[str, asyncio.Event](asyncio.Event)

    def line_up(self, branches: list[list[Link]]) -> None:
        firsts = (first.name for first, *_ in branches)
        self._ahead |= pairwise(name for name in firsts if self._run.steps()[name].asks)

    async def wait(self, name: str) -> None:
        if name in self._ahead:
            await self._arrived[self._ahead[name]].wait()

    def arrive(self, name: str) -> None:
        self._arrived[name].set()


def _workflow(run: Run, storage: Storage) -> Any:
    order = _LastAsksFirst(run)

    # A step that closes over variables needs a key to be replayed.
    @releases.keyed_step(lambda name, visit, state: f"{name}:{visit}")
    async def body(name: str, visit: int, state: Fields) -> Fields:
        await order.wait(name)
        return await run.astep(run.steps()[name], state)

    # Checkpoints hold the results of steps, and no answer that the workflow took by itself.
    @releases.keyed_step(_request_id)
    async def ask(prompt: str, ctx: RunContext) -> Any:
        return await ctx.request_info(prompt, str, request_id=_request_id(prompt))

    async def follow(link: Link | None, given: Fields) -> Fields:
        state, visits = dict(given), Counter[str]()
        while link:
            visits[link.name] += 1
            try:
                state |= await body(link.name, visits[link.name], dict(state))
            finally:
                order.arrive(link.name)
            node = run.steps()[link.name]
            if node.at_once:
                answers = await asyncio.gather(*(ask(run.prompt(q, state)) for q in node.asks))
            else:
                answers = [await ask(run.prompt(question, state)) for question in node.asks]
            for question, answer in zip(node.asks, answers, strict=True):
                state |= run.answered(question, answer)
            order.line_up(branches := run.branches(link))
            ends = await asyncio.gather(*(follow(first, state) for first, *_ in branches))
            state |= run.merged(state, ends)
            link = run.after(link, state)
        return state

    async def main(task: str) -> Fields:
        return await follow(next(iter(run.links().values())), {})

    return releases.functional_workflow(main, workflow_name(run), storage)
