"""A dataclass with a field that its constructor does not take is no longer one after a resume."""

import sys
from dataclasses import dataclass, field
from typing import TypedDict

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, StateGraph


@dataclass
class Invoice:
    net: int
    gross: int = field(init=False)

    def __post_init__(self) -> None:
        self.gross = self.net * 12 // 10


class Order(TypedDict):
    invoice: Invoice


def charge(state: Order) -> None:
    pass


builder = StateGraph(Order).add_node(charge).add_edge(START, "charge")
graph = builder.compile(InMemorySaver(), interrupt_before=["charge"])
config: RunnableConfig = {"configurable": {"thread_id": "1"}}
before = graph.invoke(Order(invoice=Invoice(500)), config)["invoice"]
after = graph.invoke(None, config).get("invoice")
print(f"Before the resume: {before!r}. After it: {after!r}.")
sys.exit(0 if before != after else 1)
