"""A workflow as pydantic-graph nodes: one for each step, and one for each answer."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, make_dataclass
from typing import Any, TypeAlias

from pydantic_graph import BaseNode, End, GraphRunContext
from pydantic_graph.graph import Graph

from resume_conformance import Link, Run

Node: TypeAlias = BaseNode[Any, None, None]
Successor: TypeAlias = Node | End[None]


@dataclass
class Question(BaseNode[Any, None, None]):
    """The caller stops when this comes next. Run with nobody there to answer, it asks again."""

    prompt: str

    async def run(self, ctx: GraphRunContext[Any, None]) -> BaseNode[Any, None, None]:
        return Question(self.prompt)


class Nodes:
    def __init__(self, run: Run, state: Any) -> None:
        self._run = run
        self._steps: dict[str, type[Node]] = {}
        self.answers: dict[str, Callable[[str], Node]] = {}
        """By question, the node that carries its answer."""
        for link in run.links().values():
            self._add(link)
        self.first = next(iter(self._steps.values()))
        self.state = state
        nodes: list[Any] = [*self._steps.values(), *self.answers.values(), Question]
        self.graph: Graph[Any, None, None] = Graph(
            nodes=nodes, name="workflow", state_type=self.state, run_end_type=type(None)
        )

    def _add(self, link: Link) -> None:
        step = self._run.steps()[link.name]

        async def work(node: Any, state: Any) -> Successor:
            before = dict(vars(state))
            _assign(state, await self._run.astep(step, before))
            if step.asks:
                return Question(self._run.prompt(step.asks[0], before))
            return self._after(link, state)

        async def take_answer(node: Any, state: Any) -> Successor:
            _assign(state, self._run.answered(step.asks[0], node.answer))
            return self._after(link, state)

        self._steps[step.name] = _node_class(f"Step_{step.name}", work)
        for question in step.asks:
            self.answers[question] = _node_class(f"Answer_{question}", take_answer, ("answer", str))

    def _after(self, link: Link, state: Any) -> Successor:
        return self._steps[link.choose(vars(state))]() if link.next else End(None)


def _node_class(
    name: str, body: Callable[[Any, Any], Awaitable[Successor]], *fields: tuple[str, type]
) -> Any:
    async def run(self: Any, ctx: GraphRunContext[Any, None]) -> Successor:
        return await body(self, ctx.state)

    return make_dataclass(name, fields, bases=(BaseNode,), namespace={"run": run})


def _assign(state: Any, update: Mapping[str, Any]) -> None:
    for name, value in update.items():
        setattr(state, name, value)
