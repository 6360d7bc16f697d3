"""Drives pydantic-graph through `iter_from_persistence`."""

from collections.abc import Mapping
from dataclasses import make_dataclass
from datetime import datetime
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Damage,
    Finished,
    Outcome,
    Parked,
    Run,
    Unsupported,
    damaged_json,
)

if find_spec("pydantic_graph.persistence") is None:
    raise Unsupported(
        f"pydantic-graph {version('pydantic-graph')} cannot save or resume a run: "
        'state persistence was removed in 2.0. Install "pydantic-graph<2" to test it.'
    )

import anyio._backends._asyncio
import pydantic.dataclasses
from pydantic_graph import End
from pydantic_graph.graph import GraphRun

from resume_conformance.adapters.pydantic_graph.nodes import Node, Nodes, Question
from resume_conformance.adapters.pydantic_graph.persistence import (
    WatchedPersistence,
    snapshots_file,
)

# These load lazily, which each worker would pay for.
pydantic.TypeAdapter(datetime)
anyio.Path()

_ONE_NODE_AT_A_TIME = "the runner that has persistence runs one node at a time"


class FileAdapter(Adapter):
    supports = (
        "switch",
        "loop",
        "typed-state",
        "concurrent-replies",
        "concurrent-recovery",
        "write-faults",
        "named-start",
        "changing-question",
        "renamed-step",
    )
    lacks: Mapping[Ability, str] = {
        "parallel": _ONE_NODE_AT_A_TIME,
        "parallel-questions": _ONE_NODE_AT_A_TIME,
        "questions-in-one-step": "a run pauses between nodes, never inside one",
        "questions-at-once": _ONE_NODE_AT_A_TIME,
        "dynamic-fan-out": _ONE_NODE_AT_A_TIME,
        "breakpoint": "it is the caller's own loop that stops at a node",
        "nested": "a graph cannot be a node; saving one run inside a node is the application's job",
        "unaddressed-reply": "there is one form of reply: running the node that carries it",
    }

    def state_class(self, run: Run) -> Any:
        return make_dataclass("RunState", [(name, *field) for name, field in run.fields.items()])

    def open(self, run: Run) -> None:
        self._nodes = Nodes(run, self.state_class(run))
        self._graph = self._nodes.graph
        self._persistence = WatchedPersistence(run)
        self._persistence.set_graph_types(self._graph)

    async def start(self, run: Run) -> Outcome:
        nodes = self._nodes
        await self._graph.initialize(nodes.first(), self._persistence, state=nodes.state())
        return await self.recover(run)

    async def recover(self, run: Run) -> Outcome:
        async with self._graph.iter_from_persistence(self._persistence) as graph_run:
            return await _run_on(graph_run)

    async def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        async with self._graph.iter_from_persistence(self._persistence) as graph_run:
            return await _run_on(graph_run, self._nodes.answers[asked.question](answer))

    async def fork(self, run: Run, asked: Asked) -> Outcome:
        question = Question(asked.prompt)
        await self._graph.initialize(question, self._persistence, state=await self._state_at(asked))
        return _parked(question)

    async def fork_with_answer(self, run: Run, asked: Asked, answer: str) -> Outcome:
        node = self._nodes.answers[asked.question](answer)
        state = await self._state_at(asked)
        async with self._graph.iter(node, state=state, persistence=self._persistence) as graph_run:
            return await _run_on(graph_run)

    def damage_store(self, run: Run, damage: Damage) -> bool:
        path = snapshots_file(run)
        if not path.exists():
            return False
        path.write_text(damaged_json(path.read_text("utf-8"), damage, -1, "state"), "utf-8")
        return True

    async def _state_at(self, asked: Asked) -> Any:
        snapshots = {snapshot.id: snapshot for snapshot in await self._persistence.load_all()}
        return snapshots[asked.address].state


async def _run_on(graph_run: GraphRun[Any, None, None], first: Node | None = None) -> Outcome:
    node = await graph_run.next(first)
    while not isinstance(node, End | Question):
        node = await graph_run.next()
    return _parked(node) if isinstance(node, Question) else Finished(vars(graph_run.state))


def _parked(question: Question) -> Parked:
    return Parked([Asked(question.prompt, question.get_snapshot_id())])
