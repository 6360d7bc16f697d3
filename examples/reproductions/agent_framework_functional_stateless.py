"""A @workflow whose checkpoint lacks its state runs every finished @step again."""

import asyncio
import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from agent_framework import FileCheckpointStorage, step, workflow

charges: list[str] = []


@step
async def charge() -> str:
    charges.append("charged")
    return "receipt"


@workflow
async def order(task: str) -> str:
    return await charge()


async def main(folder: str) -> None:
    storage = FileCheckpointStorage(folder)
    await order.build(checkpoint_storage=storage).run("Begin.")
    latest = await storage.get_latest(workflow_name="order")
    assert latest
    await order.build(checkpoint_storage=storage).run(checkpoint_id=latest.checkpoint_id)
    print(f"Charges after a restore: {len(charges)}")
    assert len(charges) == 1
    path = Path(folder, f"{latest.checkpoint_id}.json")
    saved = json.loads(path.read_text())
    del saved["state"]
    path.write_text(json.dumps(saved))
    await order.build(checkpoint_storage=storage).run(checkpoint_id=latest.checkpoint_id)
    print(f"Charges after a restore from a checkpoint without its state: {len(charges)}")


with TemporaryDirectory() as folder:
    asyncio.run(main(folder))
sys.exit(0 if len(charges) == 2 else 1)
