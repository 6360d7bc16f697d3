"""A workflow as a `StateGraph` with a Pydantic schema."""

import asyncio
from collections.abc import Callable, Mapping
from typing import Any

from langgraph.func import task
from langgraph.graph import END, START, StateGraph
from langgraph.types import Send, interrupt
from pydantic import BaseModel, create_model

from resume_conformance import Link, Nested, Run, Step, state_model

Builder = StateGraph[Any, None, Any, Any]


def state_graph(
    run: Run,
    asynchronous: bool = False,
    wrap: Callable[[Any], Any] = lambda node: node,
    add_router: Callable[..., Any] = StateGraph.add_conditional_edges,
) -> Builder:
    """`wrap` and `add_router` are where a recipe comes in."""
    schema = state_model(run)

    def build(links: Mapping[str, Link], output: type[BaseModel]) -> Builder:
        builder: Builder = StateGraph(schema, output_schema=output)
        for name, link in links.items():
            if isinstance(link.node, Nested):
                inner = run.links(link.node.workflow)
                builder.add_node(name, build(inner, _output_schema(run, link.node)).compile())
            else:
                builder.add_node(name, wrap(_node(run, link.node, asynchronous)))
        _add_edges(builder, list(links.values()), add_router)
        return builder

    return build(run.links(), schema)


def breakpoints(run: Run) -> dict[str, str]:
    """The nodes for `interrupt_before`, each with the question that its breakpoint stands for."""
    stops = (step for step in run.steps().values() if step.breakpoint)
    return {run.links()[step.name].next[0]: step.asks[0] for step in stops}


def with_answers(
    run: Run, step: Step, state: Mapping[str, Any], update: dict[str, Any]
) -> dict[str, Any]:
    """Ask the step's questions, and add their answers to its update."""
    if step.breakpoint:
        return update
    prompts = [run.prompt(question, state) for question in step.asks]
    if step.at_once:
        answers = [future.result() for future in list(map(_ask, prompts))]
    else:
        answers = list(map(interrupt, prompts))
    return _answered(run, step, update, answers)


@task
def _ask(prompt: str) -> Any:
    """`interrupt` stops its caller, so questions that are open together need a task each."""
    return interrupt(prompt)


def _answered(run: Run, step: Step, update: dict[str, Any], answers: list[Any]) -> dict[str, Any]:
    for question, answer in zip(step.asks, answers, strict=True):
        update = update | run.answered(question, answer)
    return update


def _node(run: Run, step: Step, asynchronous: bool) -> Callable[..., Any]:
    def node(state: Any) -> dict[str, Any]:
        return with_answers(run, step, dict(state), run.step(step, dict(state)))

    async def async_node(state: Any) -> dict[str, Any]:
        update = await run.astep(step, dict(state))
        if not step.at_once:
            return with_answers(run, step, dict(state), update)
        asking: list[Any] = [_ask(run.prompt(question, dict(state))) for question in step.asks]
        return _answered(run, step, update, await asyncio.gather(*asking))

    return async_node if asynchronous else node


def _add_edges(builder: Builder, links: list[Link], add_router: Callable[..., Any]) -> None:
    joining = {link.name for link in links if link.joins}
    builder.add_edge(START, links[0].name)
    for link in links:
        if link.joins:
            builder.add_edge(list(link.joins), link.name)
        if link.chooses or link.fans_out:
            add_router(builder, link.name, _router(link), list(link.next))
            continue
        for following in link.next or (END,):
            if following not in joining:
                builder.add_edge(link.name, following)


def _router(link: Link) -> Callable[[Any], Any]:
    if link.fans_out:
        return lambda state: [Send(name, dict(state)) for name in link.next]
    return lambda state: link.choose(dict(state))


def _output_schema(run: Run, nested: Nested) -> type[BaseModel]:
    """A subgraph hands back only what it wrote, or it would collide with a parallel branch."""
    fields: dict[str, Any] = {name: tuple(run.fields[name]) for name in run.writes(nested)}
    return create_model("SubgraphOutput", **fields)
