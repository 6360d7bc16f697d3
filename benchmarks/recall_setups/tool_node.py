"""A hand-built LangGraph agent: a `ToolNode` whose tools call `interrupt` themselves."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, interrupt

from resume_conformance import (
    AgentAdapter,
    AgentRun,
    Asked,
    Decision,
    Finished,
    Outcome,
    Parked,
    Tool,
)


class AskingTools(AgentAdapter):
    def open(self, run: AgentRun) -> None:
        tools = [*map(_tool, run.tools)]
        client = ChatOpenAI(model="scripted", base_url=run.model_url, api_key=lambda: "none")
        model = client.bind_tools(tools)
        graph = StateGraph(MessagesState).add_node("tools", ToolNode(tools))
        graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
        graph.add_edge(START, "model").add_edge("tools", "model")
        graph.add_conditional_edges("model", tools_condition)
        saver = SqliteSaver(sqlite3.connect(run.store / "threads.sqlite", check_same_thread=False))
        self.graph: Any = graph.compile(checkpointer=saver)

    def start(self, run: AgentRun) -> Outcome:
        return self._invoke(run, {"messages": [("user", run.message)]})

    def recover(self, run: AgentRun) -> Outcome:
        return self._invoke(run, None)

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        return self._invoke(run, Command(resume={d.asked.address: d.approved for d in decisions}))

    def _invoke(self, run: AgentRun, given: Any) -> Outcome:
        config = {"configurable": {"thread_id": run.id}}
        interrupts = self.graph.invoke(given, config, durability="sync").get("__interrupt__")
        return Parked([Asked(i.value, i.id) for i in interrupts]) if interrupts else Finished(None)


def _tool(given: Tool) -> Any:
    @tool(given.name, description=given.description)
    def call(order: str) -> str:
        return given.call(order) if not given.needs_approval or interrupt(order) else "Rejected."

    return call
