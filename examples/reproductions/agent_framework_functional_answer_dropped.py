"""A @workflow drops one branch's answer when an earlier branch gets to its own question later."""

import asyncio
import sys
from tempfile import TemporaryDirectory
from typing import Any

from agent_framework import FileCheckpointStorage, RunContext, step, workflow


@step
async def prepare(seconds: float) -> None:
    await asyncio.sleep(seconds)


@step(replay_key=lambda name: name)
async def ask(name: str, ctx: RunContext) -> Any:
    return await ctx.request_info(name, str, request_id=name)


async def branch(name: str, seconds: float) -> Any:
    await prepare(seconds)
    return await ask(name)


@workflow(name="order")
async def order(task: str) -> Any:
    return await asyncio.gather(branch("slow", 0.3), branch("quick", 0))


async def questions(folder: str) -> list[str]:
    """Answers each question as it comes, from the newest checkpoint."""
    storage, asked = FileCheckpointStorage(folder), []
    result = await order.build(checkpoint_storage=storage).run("Go.")
    while (requests := result.get_request_info_events()) and len(asked) < 3:
        asked.append(requests[0].request_id)
        newest = await storage.get_latest(workflow_name="order")
        result = await order.build(checkpoint_storage=storage).run(
            checkpoint_id=newest.checkpoint_id, responses={asked[-1]: "yes"}
        )
    return asked


with TemporaryDirectory() as folder:
    asked = asyncio.run(questions(folder))
print(f"It asked: {asked}")
sys.exit(0 if asked == ["quick", "slow", "quick"] else 1)
