"""Ways in which an Agent with a saved session goes wrong.

Two answers at once both run the tool. A crash in a tool leaves no trace of its call. And a stale
answer or a second message makes the model ask again, which leaves the first request as a call
with no result. So does a cancel, if the history is saved after each model call.
"""

import asyncio
import sys
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from agent_framework import (
    Agent,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    Content,
    FileHistoryProvider,
    FileSessionStore,
    FunctionInvocationLayer,
    Message,
    tool,
)

sent: list[str] = []
unpaired: set[str] = set()


class Scripted(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
    """Calls send in two turns, and then ends."""

    async def _inner_get_response(self, *, messages: Any, **settings: Any) -> Any:
        parts = [part for message in messages for part in message.contents]
        results = {part.call_id for part in parts if part.type == "function_result"}
        unpaired.update({part.call_id for part in parts if part.type == "function_call"} - results)
        call = Content.from_function_call(uuid4().hex, "send", arguments="{}")
        return ChatResponse(messages=Message("assistant", ["Done." if len(results) > 1 else call]))


async def send() -> str:
    sent.append("order")
    await asyncio.sleep(0.3)
    return "sent"


async def request(thread: str, message: Any, mode: Any = "always_require") -> Any:
    """Returns the open request for approval, if there is one."""
    agent = Agent(Scripted(), tools=[tool(send, approval_mode=mode)])
    session = await store.get(thread) or agent.create_session()
    result = await agent.run(message, session=session)
    await store.set(thread, session)
    return next(iter(result.user_input_requests), None)


def yes(asked: Any) -> Message:
    return Message("user", [asked.to_function_approval_response(True)])


async def main() -> bool:
    asked = await request("race", "Go.")
    await asyncio.gather(request("race", yes(asked)), request("race", yes(asked)))
    print(f"One approval was answered twice at once, and send ran {len(sent)} times.")
    doubled = len(sent) == 2

    sent.clear()
    running = asyncio.create_task(request("crash", "Go.", "never_require"))
    while not sent:
        await asyncio.sleep(0.01)
    saved = await store.get("crash")
    print(f"A crash in send would leave this session: {saved}.")
    await running

    first = await request("stale", "Go.")
    second = await request("stale", yes(first))
    again = await request("stale", yes(first))
    await request("stale", yes(again or second))
    print(f"After a stale answer, the model was sent {len(unpaired)} call with no result.")
    stale = len(unpaired)

    await request("message", "Go.")
    await request("message", yes(await request("message", "Go.")))
    print(f"After a second message, it was sent {len(unpaired) - stale} more.")
    spoiled = len(unpaired)

    agent = Agent(
        Scripted(),
        tools=[tool(send)],
        context_providers=[FileHistoryProvider(f"{folder}/history")],
        require_per_service_call_history_persistence=True,
    )
    sent.clear()
    cancelled = asyncio.ensure_future(
        agent.run("Go.", session=agent.create_session(session_id="1"))
    )
    while not sent:
        await asyncio.sleep(0.01)
    cancelled.cancel()
    await agent.run("Are you there?", session=agent.create_session(session_id="1"))
    print(f"After a cancel, it was sent {len(unpaired) - spoiled} more.")
    return doubled and saved is None and (stale, spoiled, len(unpaired)) == (1, 2, 3)


with TemporaryDirectory() as folder:
    store = FileSessionStore(folder)
    sys.exit(0 if asyncio.run(main()) else 1)
