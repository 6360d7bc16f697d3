"""An Agent hands a tool whatever the model wrote, also a list where the schema has a string."""

import os
import sys
from typing import Any

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack import component
from haystack.components.agents import Agent
from haystack.dataclasses import ChatMessage, ToolCall
from haystack.tools import tool

charged = []


@component
class Scripted:
    @component.output_types(replies=list[ChatMessage])
    def run(self, messages: list[ChatMessage], tools: Any = None) -> dict[str, Any]:
        call = ToolCall("charge", {"order": ["not", "text"]})
        return {"replies": [ChatMessage.from_assistant(tool_calls=[call])]}


@tool
def charge(order: str) -> str:
    """Charges the card."""
    charged.append(order)
    return "charged"


agent = Agent(chat_generator=Scripted(), tools=[charge], exit_conditions=["charge"])
agent.run([ChatMessage.from_user("Pay.")])
print(f"charge(order: str) got {charged}")
sys.exit(0 if charged == [["not", "text"]] else 1)
