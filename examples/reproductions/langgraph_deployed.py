"""Three things that a deployed LangGraph thread meets, none of which raises.

A start that is retried runs the graph again. Recovery, or a repeated answer, passes a static
breakpoint. And after the waiting node is renamed, its answer is dropped.
"""

import sys
from typing import Any, TypedDict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt

THREAD: Any = {"configurable": {"thread_id": "1"}}
paid: list[str] = []


class Order(TypedDict):
    item: str


def ask(order: Order) -> None:
    interrupt("Pay?")


def pay(order: Order) -> None:
    paid.append(order["item"])


def graph(saver: InMemorySaver, *nodes: Any, **settings: Any) -> Any:
    builder = StateGraph(Order).add_sequence(nodes).add_edge(START, nodes[0][0])
    return builder.compile(saver, **settings)


def functional(saver: InMemorySaver, name: str) -> Any:
    def sell(order: Order) -> None:
        task(name=name)(ask)(order).result()
        task(pay)(order).result()

    return entrypoint(saver)(sell)


def yes(parked: Any) -> Any:
    return Command(resume={parked["__interrupt__"][0].id: "yes"})


plain = graph(InMemorySaver(), ("pay", pay))
for _ in range(2):
    plain.invoke({"item": "started twice"}, THREAD)

for again in ("recovered", "answered twice"):
    held = graph(InMemorySaver(), ("ask", ask), ("pay", pay), interrupt_before=["pay"])
    answer = yes(held.invoke({"item": again}, THREAD))
    held.invoke(answer, THREAD)
    assert again not in paid
    held.invoke(None if again == "recovered" else answer, THREAD)

saver = InMemorySaver()
answer = yes(graph(saver, ("ask", ask), ("pay", pay)).invoke({"item": "renamed"}, THREAD))
ended = graph(saver, ("review", ask), ("pay", pay)).invoke(answer, THREAD)

saver = InMemorySaver()
answer = yes(functional(saver, "ask").invoke({"item": "renamed"}, THREAD))
asks_again = "__interrupt__" in functional(saver, "review").invoke(answer, THREAD)

print(f"Paid for: {paid}.\nThe renamed node: {ended}. The renamed task asks again: {asks_again}.")
expected = ["started twice", "started twice", "recovered", "answered twice"]
sys.exit(0 if paid == expected and ended == {"item": "renamed"} and asks_again else 1)
