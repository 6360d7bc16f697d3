"""Two answers at once both run the tool. The store refuses one of them, but only when it saves."""

import asyncio
import sys
from tempfile import TemporaryDirectory
from typing import Any

from pydantic_ai import Agent, Conversation, DeferredToolRequests, DeferredToolResults
from pydantic_ai.models.test import TestModel
from pydantic_ai_harness.conversation_store import SqliteConversationStore

sent: list[str] = []
agent = Agent(TestModel(), output_type=[str, DeferredToolRequests])


@agent.tool_plain(requires_approval=True)
async def send() -> str:
    sent.append("order")
    await asyncio.sleep(0.3)
    return "sent"


async def request(**given: Any) -> Any:
    conversation = await store.load("1") or Conversation(conversation_id="1")
    result = await agent.run(conversation=conversation, **given)
    await store.save(result)
    return result.output


async def main() -> bool:
    (call,) = (await request(user_prompt="Go.")).approvals
    yes = DeferredToolResults(approvals={call.tool_call_id: True})
    racers = [request(deferred_tool_results=yes) for _ in range(2)]
    ends = [type(end).__name__ for end in await asyncio.gather(*racers, return_exceptions=True)]
    print(f"One approval was answered twice at once: send ran {len(sent)} times, ending in {ends}.")
    return len(sent) == 2 and "ConversationConflict" in ends


with TemporaryDirectory() as folder:
    store = SqliteConversationStore(database=f"{folder}/conversations.sqlite")
    sys.exit(0 if asyncio.run(main()) else 1)
