"""After a crash in a tool, each new message reaches the model behind a call with no result.

OpenAI's and Anthropic's APIs answer such a history with a 400, so the thread stays unusable.
"""

import multiprocessing
import os
import signal
import sys
from tempfile import TemporaryDirectory
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.sqlite import SqliteSaver

sent: list[str] = []


class Model(GenericFakeChatModel):
    def bind_tools(self, *tools: Any, **settings: Any) -> Any:
        return self

    def _generate(self, messages: Any, *rest: Any, **settings: Any) -> Any:
        sent[:] = ["call" if getattr(each, "tool_calls", None) else each.type for each in messages]
        return super()._generate(messages, *rest, **settings)


def charge() -> None:
    """Charges the customer."""
    os.kill(os.getpid(), signal.SIGKILL)


def write(database: str, text: str, answer: AIMessage) -> None:
    with SqliteSaver.from_conn_string(database) as saver:
        agent = create_agent(Model(messages=iter([answer])), [charge], checkpointer=saver)
        config: Any = {"configurable": {"thread_id": "1"}}
        agent.invoke({"messages": [("user", text)]}, config, durability="sync")


with TemporaryDirectory() as folder:
    database = f"{folder}/threads.sqlite"
    call = AIMessage("", tool_calls=[{"id": "call_1", "name": "charge", "args": {}}])
    first = multiprocessing.get_context("fork").Process(target=write, args=(database, "Pay.", call))
    first.start()
    first.join()
    write(database, "Are you there?", AIMessage("Yes."))

print(f"The model was sent: {sent}.")
sys.exit(0 if sent == ["human", "call", "human"] else 1)
