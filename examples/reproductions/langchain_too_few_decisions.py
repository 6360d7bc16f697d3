"""One decision for two tool calls is refused, and so is the full answer after it.

The short answer is saved as the interrupt's value before the middleware counts it.
"""

import sys
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.types import Command


class Model(GenericFakeChatModel):
    def bind_tools(self, *tools: Any, **settings: Any) -> Any:
        return self


def send() -> str:
    """Sends the order."""
    return "sent"


calls = [{"id": id_, "name": "send", "args": {}} for id_ in ("1", "2")]
model = Model(messages=iter([AIMessage("", tool_calls=calls), AIMessage("Done.")]))
review = HumanInTheLoopMiddleware({"send": True})
agent: Any = create_agent(model, [send], middleware=[review], checkpointer=InMemorySaver())
config = {"configurable": {"thread_id": "1"}}
(request,) = agent.invoke({"messages": [("user", "Go.")]}, config)["__interrupt__"]

refused = []
for count in (1, 2):
    decisions = [{"type": "approve"}] * count
    try:
        agent.invoke(Command(resume={request.id: {"decisions": decisions}}), config)
    except ValueError as error:
        print(f"With {count} of 2 decisions: {error}")
        refused.append(count)
sys.exit(0 if refused == [1, 2] else 1)
