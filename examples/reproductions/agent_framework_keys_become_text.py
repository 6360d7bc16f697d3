"""A @step's dict with numbers as keys has text as keys after a restore."""

import asyncio
import sys
from tempfile import TemporaryDirectory

from agent_framework import FileCheckpointStorage, step, workflow

seen: list[dict[int, str]] = []


@step
async def book() -> dict[int, str]:
    return {7: "window"}


@workflow
async def trip(task: str) -> None:
    seen.append(await book())


async def main(folder: str) -> None:
    storage = FileCheckpointStorage(folder)
    await trip.build(checkpoint_storage=storage).run("Begin.")
    latest = await storage.get_latest(workflow_name="trip")
    assert latest
    await trip.build(checkpoint_storage=storage).run(checkpoint_id=latest.checkpoint_id)


with TemporaryDirectory() as folder:
    asyncio.run(main(folder))
before, after = seen
print(f"Before the restore: {before}. After it: {after}.")
sys.exit(0 if before != after else 1)
