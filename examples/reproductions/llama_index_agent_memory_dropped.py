"""With pydantic 2.14, a FunctionAgent that waits for an approval cannot be restored.

`Context.to_dict` fails to serialize the agent's memory, and leaves it out with a warning. After the
answer the tool runs, and then the run fails. With pydantic 2.12 the same code finishes.
"""

import asyncio
import json
import sys
from typing import Any

import pydantic
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from workflows import Context
from workflows.events import HumanResponseEvent, InputRequiredEvent


def model(messages: Any, **settings: Any) -> ChatMessage:
    if messages[-1].role == "tool":
        return ChatMessage("Done.", role="assistant")
    call = ToolCallBlock(tool_call_id="1", tool_name="send", tool_kwargs={})
    return ChatMessage(role="assistant", blocks=[call])


async def send(ctx: Context) -> str:
    """Sends the order."""
    await ctx.wait_for_event(HumanResponseEvent, waiter_id="1", waiter_event=InputRequiredEvent())
    return "sent"


async def main() -> bool:
    llm = MockFunctionCallingLLM(response_generator=model, is_chat_model=True)
    agent = FunctionAgent(llm=llm, tools=[send], streaming=False)
    handler = agent.run("Go.")
    async for event in handler.stream_events():
        if isinstance(event, InputRequiredEvent):
            break
    saved = json.dumps(handler.ctx.to_dict())
    await handler.cancel_run()

    handler = agent.run(ctx=Context.from_dict(agent, json.loads(saved)))
    await handler.send_event(HumanResponseEvent())
    try:
        print(f"pydantic {pydantic.VERSION}: the run ended with {await handler}")
    except ValueError as error:
        print(f"pydantic {pydantic.VERSION}: the run failed with {error!r}")
        return "memory" in str(error)
    return False


sys.exit(0 if asyncio.run(main()) else 1)
