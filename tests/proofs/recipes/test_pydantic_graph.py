"""pydantic-graph's recipe, on uses from its docs that the scenarios lack."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

pytest.importorskip("pydantic_graph.persistence")
from proofs.recipes.helpers import run_example
from pydantic_graph import BaseNode, End
from pydantic_graph.graph import Graph

from resume_conformance.adapters.pydantic_graph import recipe


class OrderState(recipe.CheckedState):
    order: str = "17"


@dataclass
class Draft(BaseNode[OrderState]):
    async def run(self, ctx) -> AskForApproval:
        return AskForApproval()


@dataclass
class AskForApproval(BaseNode[OrderState]):
    async def run(self, ctx) -> Approved | Draft:
        raise AssertionError("the recipe stops before this node")


@dataclass
class Approved(BaseNode[OrderState, object, str]):
    async def run(self, ctx) -> End[str]:
        return End(ctx.deps.pay(ctx.state.order))


graph = Graph(nodes=[Draft, AskForApproval, Approved], state_type=OrderState, run_end_type=str)


@pytest.fixture
def run(ledger):
    persistence = recipe.FileStatePersistence(Path("runs/order-1.json"))
    return recipe.SavedRun(graph, persistence, AskForApproval, deps=ledger)


def test_the_example(ledger):
    run_example(recipe, **globals() | {"SavedRun": partial(recipe.SavedRun, deps=ledger)})
    assert ledger.paid == ["17"]


def test_a_start_runs_once(run, ledger):
    asyncio.run(run.start(Approved(), OrderState()))
    assert asyncio.run(run.start(Approved(), OrderState())).result.data == "paid"
    with pytest.raises(FileExistsError):
        asyncio.run(run.start(Approved(), OrderState(order="18")))
    assert ledger.paid == ["17"]


def test_one_node_object_answers_twice_and_an_end_takes_no_answer(run, ledger):
    last, again = asyncio.run(run.start(AskForApproval(), OrderState())), Draft()
    for node in (again, again, Approved()):
        last = asyncio.run(run.answer(last.id, node))
    with pytest.raises(recipe.QuestionNotOpen):
        asyncio.run(run.answer(last.id, Approved()))
    assert ledger.paid == ["17"]
