"""What becomes of a yes in each mode of HumanInTheLoopMiddleware.

By default it names no call, so a repeat of it approves the next one. In per_call mode it is not
saved until its tool has ended, so a crash in the tool loses it.
"""

import sqlite3
import sys
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.types import Command

THREAD: Any = {"configurable": {"thread_id": "1"}}
ran: list[str] = []


class Model(GenericFakeChatModel):
    def bind_tools(self, *tools: Any, **settings: Any) -> Any:
        return self


def database() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", check_same_thread=False)


def mail() -> None:
    """Mails the customer."""
    ran.append("mail")
    store.backup(left_by_a_crash)


def refund() -> None:
    """Refunds the order."""
    ran.append("refund")


def build(connection: sqlite3.Connection, **mode: Any) -> Any:
    calls = [
        AIMessage("", tool_calls=[{"id": n, "name": n, "args": {}}]) for n in ("mail", "refund")
    ]
    model = Model(messages=iter([*calls, AIMessage("Done.")]))
    review = HumanInTheLoopMiddleware({"mail": True, "refund": True}, **mode)
    saver = SqliteSaver(connection)
    return create_agent(model, [mail, refund], middleware=[review], checkpointer=saver)


store, left_by_a_crash = database(), database()
agent = build(store)
agent.invoke({"messages": [("user", "Help.")]}, THREAD)
for _ in range(2):
    agent.invoke(Command(resume={"decisions": [{"type": "approve"}]}), THREAD, durability="sync")
print(f"A yes to the mail was delivered twice, and this ran: {ran}.")
strayed = ran == ["mail", "refund"]

agent = build(store := database(), interrupt_mode="per_call")
(asked,) = agent.invoke({"messages": [("user", "Help.")]}, THREAD)["__interrupt__"]
agent.invoke(Command(resume={asked.id: {"type": "approve"}}), THREAD, durability="sync")
recovered = build(left_by_a_crash, interrupt_mode="per_call").invoke(None, THREAD)
lost = [each.id for each in recovered["__interrupt__"]] == [asked.id]
print(f"In per_call mode, a crash in the approved mail made it ask again: {lost}.")
sys.exit(0 if strayed and lost else 1)
