"""The model's stream ends inside a tool call, and the tool runs on what had arrived."""

import sys
from collections.abc import Iterator
from typing import Any

from langchain.agents import create_agent
from langchain_core.language_models import GenericFakeChatModel
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk

charged: list[str] = []


class Model(GenericFakeChatModel):
    def bind_tools(self, *tools: Any, **settings: Any) -> Any:
        return self

    def _stream(self, messages: Any, *rest: Any, **settings: Any) -> Iterator[ChatGenerationChunk]:
        # The model meant {"order": "1042"}.
        cut = {"id": "1", "name": "charge", "args": '{"order": "10', "index": 0}
        first = AIMessageChunk("", tool_call_chunks=[cut])
        yield ChatGenerationChunk(message=AIMessageChunk("Done.") if messages[1:] else first)


def charge(order: str) -> str:
    """Charges for an order."""
    charged.append(order)
    return "charged"


agent = create_agent(Model(messages=iter([])), [charge])
list(agent.stream({"messages": [("user", "Pay.")]}, stream_mode="messages"))
print(f"Charged for the orders {charged}.")
sys.exit(0 if charged == ["10"] else 1)
