"""A session gets a tool call only together with its result, so a crash in the tool leaves no trace.

When the user writes again, the model has no way to know that the tool has run. A cancel leaves
no more than a crash does.
"""

import asyncio
import sys
from contextlib import suppress
from typing import Any

from agents import (
    Agent,
    Model,
    ModelResponse,
    Runner,
    SQLiteSession,
    Usage,
    function_tool,
    set_tracing_disabled,
)
from openai.types.responses import ResponseFunctionToolCall

session = SQLiteSession("1")
saved_during_charge: list[Any] = []


class Scripted(Model):
    async def get_response(self, *given: Any, **settings: Any) -> ModelResponse:
        call = ResponseFunctionToolCall(
            type="function_call", call_id="1", name="charge", arguments="{}"
        )
        return ModelResponse([call], Usage(), None)

    def stream_response(self, *given: Any, **settings: Any) -> Any:
        raise NotImplementedError


@function_tool
async def charge() -> str:
    await asyncio.sleep(0.5)  # Any write in the background lands meanwhile.
    saved_during_charge.extend(await session.get_items())
    return "charged"


set_tracing_disabled(True)
agent = Agent("agent", model=Scripted(), tools=[charge], tool_use_behavior="stop_on_first_tool")
Runner.run_sync(agent, "Pay.", session=session)
print(f"A crash in charge would leave this session: {saved_during_charge}")


async def cancel_in_charge() -> list[Any]:
    await session.clear_session()
    with suppress(TimeoutError):
        await asyncio.wait_for(Runner.run(agent, "Pay.", session=session), 0.3)
    return await session.get_items()


after_cancel = asyncio.run(cancel_in_charge())
print(f"A cancel in charge left this one: {after_cancel}")
roles = [item.get("role") for item in (*saved_during_charge, *after_cancel)]
sys.exit(0 if roles == ["user", "user"] else 1)
