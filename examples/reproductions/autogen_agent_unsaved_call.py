"""An AssistantAgent has no state from which a tool call that was cut short can go on.

State from before the run lacks the model's answer, so the model is asked again and makes a new
call. State saved during the call has a call with no result, which model APIs refuse.
"""

import asyncio
import sys
from typing import Any
from uuid import uuid4

from autogen_agentchat.agents import AssistantAgent
from autogen_core import FunctionCall
from autogen_core.models import CreateResult, RequestUsage
from autogen_ext.models.replay import ReplayChatCompletionClient

charged: list[str] = []
during: list[Any] = []


def build() -> tuple[AssistantAgent, ReplayChatCompletionClient]:
    async def charge(key: str) -> str:
        charged.append(key)
        during.append(await agent.save_state())
        return "charged"

    call = FunctionCall(uuid4().hex, f'{{"key": "{uuid4()}"}}', "charge")
    usage = RequestUsage(0, 0)
    answer = CreateResult(finish_reason="function_calls", content=[call], usage=usage, cached=False)
    client = ReplayChatCompletionClient([answer])
    client.model_info["function_calling"] = True
    agent = AssistantAgent("agent", client, tools=[charge], system_message=None)
    return agent, client


async def main() -> bool:
    agent, _ = build()
    before = await agent.save_state()
    await agent.run(task="Pay.")

    agent, _ = build()
    await agent.load_state(before)
    await agent.run(task="Pay.")
    print(f"From the state before the run, {len(set(charged))} keys were charged.")
    doubled = len(set(charged)) == 2

    agent, client = build()
    await agent.load_state(during[0])
    await agent.run()
    sent = [message.type for message in client.create_calls[0]["messages"]]
    print(f"From the state during the call, the model was sent {sent}.")
    return doubled and sent == ["UserMessage", "AssistantMessage"]


sys.exit(0 if asyncio.run(main()) else 1)
