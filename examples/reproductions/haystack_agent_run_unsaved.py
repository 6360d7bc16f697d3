"""An Agent's run gives its messages only when it ends, so one that stops leaves no trace.

When the user writes again, the model has no way to know that the tool has run.
"""

import os
import sys
from contextlib import suppress
from typing import Any

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"

from haystack import component
from haystack.components.agents import Agent
from haystack.dataclasses import ChatMessage, ToolCall
from haystack.tools import tool

charges = []


@component
class Scripted:
    """Calls charge, and ends once it has seen a result."""

    @component.output_types(replies=list[ChatMessage])
    def run(self, messages: list[ChatMessage], tools: Any = None) -> dict[str, Any]:
        if not any(each.tool_call_result for each in messages):
            return {"replies": [ChatMessage.from_assistant(tool_calls=[ToolCall("charge", {})])]}
        if len(charges) == 1:
            raise SystemExit("The process stops here.")
        return {"replies": [ChatMessage.from_assistant("Done.")]}


@tool
def charge() -> str:
    """Charges the card."""
    charges.append(1)
    return "charged"


agent, saved = Agent(chat_generator=Scripted(), tools=[charge]), []
for text in ("Pay.", "Are you there?"):
    with suppress(SystemExit):
        saved = agent.run([*saved, ChatMessage.from_user(text)])["messages"]
print(f"The card was charged {len(charges)} times.")
sys.exit(0 if len(charges) == 2 else 1)
