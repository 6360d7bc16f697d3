"""By default, the id of a workflow that has ended starts it again. REJECT_DUPLICATE does not.

Needs the `temporal` program on the PATH.
"""

import asyncio
import os
import shutil
import sys
from contextlib import suppress

from temporalio import workflow
from temporalio.common import WorkflowIDReusePolicy
from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.testing import WorkflowEnvironment
from temporalio.worker import UnsandboxedWorkflowRunner, Worker


@workflow.defn(sandboxed=False)
class Order:
    @workflow.run
    async def run(self) -> str:
        return workflow.info().run_id


async def main(program: str) -> bool:
    os.environ["TEMPORAL_VERSION_CHECK_DISABLED"] = "1"
    runner = UnsandboxedWorkflowRunner()
    async with (
        await WorkflowEnvironment.start_local(dev_server_existing_path=program) as server,
        Worker(server.client, task_queue="orders", workflows=[Order], workflow_runner=runner),
    ):
        start, reject = server.client.execute_workflow, WorkflowIDReusePolicy.REJECT_DUPLICATE
        runs = {await start(Order.run, id="a", task_queue="orders") for _ in range(2)}
        with suppress(WorkflowAlreadyStartedError):
            runs.add(await start(Order.run, id="a", task_queue="orders", id_reuse_policy=reject))
    print(f"Two starts with one id, and a third that rejects duplicates, made {len(runs)} runs.")
    return len(runs) == 2


if __name__ == "__main__":
    temporal = shutil.which("temporal") or sys.exit("The `temporal` program is not on the PATH.")
    sys.exit(0 if asyncio.run(main(temporal)) else 1)
