"""What else reaches an agent's thread while a tool call waits for approval.

A message is saved behind the call, which then has no result: OpenAI's and Anthropic's APIs answer
such a history with a 400. And at a static breakpoint, recovery runs the tool.
"""

import sys
from typing import Any

from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langgraph.checkpoint.memory import InMemorySaver

THREAD: Any = {"configurable": {"thread_id": "1"}}
MESSAGE: Any = {"messages": [("user", "Refund my order.")]}
sent: list[str] = []
ran: list[str] = []


class Model(GenericFakeChatModel):
    def bind_tools(self, *tools: Any, **settings: Any) -> Any:
        return self

    def _generate(self, messages: Any, *rest: Any, **settings: Any) -> Any:
        sent[:] = ["call" if getattr(each, "tool_calls", None) else each.type for each in messages]
        return super()._generate(messages, *rest, **settings)


def refund() -> None:
    """Refunds the order."""
    ran.append("refund")


def waiting(**settings: Any) -> Any:
    call = AIMessage("", tool_calls=[{"id": "1", "name": "refund", "args": {}}])
    model = Model(messages=iter([call, AIMessage("Done.")]))
    agent = create_agent(model, [refund], checkpointer=InMemorySaver(), **settings)
    agent.invoke(MESSAGE, THREAD)
    assert not ran
    return agent


waiting(middleware=[HumanInTheLoopMiddleware({"refund": True})]).invoke(MESSAGE, THREAD)
print(f"After a second message, the model was sent: {sent}.")
spoiled = sent == ["human", "call", "human"]

waiting(interrupt_before=["tools"]).invoke(None, THREAD)
print(f"Recovery at a breakpoint ran: {ran}.")
sys.exit(0 if spoiled and ran == ["refund"] else 1)
