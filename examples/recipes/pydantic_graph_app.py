"""A pydantic-graph run: a model writes to the customer, and a person approves the refund."""

from __future__ import annotations

from dataclasses import dataclass

import shop
from openai import AsyncOpenAI
from pydantic_graph import BaseNode, End
from pydantic_graph.graph import Graph
from pydantic_graph.persistence.file import FileStatePersistence

from resume_conformance.adapters.pydantic_graph.recipe import CheckedState, SavedRun


class State(CheckedState):
    order: str


@dataclass
class Draft(BaseNode[State]):
    async def run(self, ctx) -> Notify:
        prompt = [{"role": "user", "content": f"Write a short reply to: {shop.TICKET}"}]
        model = AsyncOpenAI(**shop.model_settings()).chat.completions
        completion = await model.create(model="gpt-4o-mini", messages=prompt)
        return Notify(completion.choices[0].message.content)


@dataclass
class Notify(BaseNode[State]):
    letter: str

    async def run(self, ctx) -> Ask:
        shop.notify(self.letter)
        return Ask()


@dataclass
class Ask(BaseNode[State]):
    async def run(self, ctx) -> Refund:
        raise RuntimeError("the run waits before this node, and its answer takes its place")


@dataclass
class Refund(BaseNode[State, None, str]):
    approved: bool

    async def run(self, ctx) -> End[str]:
        return End(shop.refund(ctx.state.order) if self.approved else "declined")


def saved_run():
    graph = Graph(nodes=[Draft, Notify, Ask, Refund], state_type=State, run_end_type=str)
    return SavedRun(graph, FileStatePersistence(shop.state_file("ticket.json")), waits_at=Ask)


async def start():
    await saved_run().start(Draft(), State(order="1042"))


async def answer(text):
    ticket = saved_run()
    if isinstance((last := await ticket.recover()).node, Ask):
        await ticket.answer(last.id, Refund(approved=text == "yes"))


if __name__ == "__main__":
    shop.main(start, answer)
