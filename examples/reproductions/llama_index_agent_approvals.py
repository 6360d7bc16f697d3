"""What happens to the approvals of a FunctionAgent that is restored from a snapshot.

One "yes" that is sent right after the restore also runs a call that it was not meant for. And the
checkpoint loop saves no answer until its tool has returned.
"""

import asyncio
import json
import sys
from typing import Any

from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import ToolCallBlock
from llama_index.core.llms import ChatMessage
from llama_index.core.llms.mock import MockFunctionCallingLLM
from workflows import Context
from workflows.events import HumanResponseEvent, InputRequiredEvent, StepState, WorkflowIdleEvent

sent: list[str] = []


def build(*orders: str) -> FunctionAgent:
    calls = [
        ToolCallBlock(tool_call_id=order, tool_name="send", tool_kwargs={"order": order})
        for order in orders
    ]
    turn = ChatMessage(role="assistant", blocks=calls)
    llm = MockFunctionCallingLLM(response_generator=lambda *_, **__: turn, is_chat_model=True)
    return FunctionAgent(llm=llm, tools=[send], streaming=False)


async def send(ctx: Context, order: str) -> None:
    """Sends an order, and is still at work when its process ends."""
    await asyncio.sleep(0.01)  # Any work before the question. Python 3.11 needs none.
    asking = {"waiter_id": order, "waiter_event": InputRequiredEvent()}
    await ctx.wait_for_event(HumanResponseEvent, requirements={"order": order}, **asking)
    sent.append(order)
    await asyncio.sleep(60)


async def checkpointed(handler: Any, saved: str = "", answered: bool = False) -> str:
    """Runs the docs' checkpoint loop until the run waits or sends. Returns its newest snapshot."""
    snapshots = [saved]

    async def loop() -> None:
        async for event in handler.stream_events(expose_internal=True):
            if getattr(event, "step_state", None) == StepState.NOT_RUNNING:
                snapshots.append(json.dumps(handler.ctx.to_dict()))
            elif isinstance(event, WorkflowIdleEvent) and not answered:
                return

    task = asyncio.create_task(loop())
    while not task.done() and not sent:
        await asyncio.sleep(0.05)
    await asyncio.wait([task], timeout=2)
    task.cancel()
    await handler.cancel_run()
    return snapshots[-1]


async def restore(agent: FunctionAgent, saved: str, *approved: str) -> str:
    sent.clear()
    handler = agent.run(ctx=Context.from_dict(agent, json.loads(saved)))
    for order in approved:
        await handler.send_event(HumanResponseEvent(order=order))
    return await checkpointed(handler, saved, bool(approved))


async def main() -> bool:
    agent = build("a", "b")
    await restore(agent, await checkpointed(agent.run("Go.")), "a")
    print(f"Only a was approved, and these were sent: {sent}.")
    strayed = "b" in sent

    sent.clear()
    agent = build("a")
    during_send = await restore(agent, await checkpointed(agent.run("Go.")), "a")
    began = sent == ["a"]
    await restore(agent, during_send)
    print(f"The approved call began: {began}. After a crash in it, it went on: {bool(sent)}.")
    return strayed and began and not sent


sys.exit(0 if asyncio.run(main()) else 1)
