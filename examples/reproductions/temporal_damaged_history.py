"""A run whose stored history is damaged stays RUNNING, and whoever awaits it gets no error.

Needs the `temporal` program on the PATH.
"""

import asyncio
import os
import shutil
import sqlite3
import sys
from contextlib import closing
from datetime import timedelta
from tempfile import TemporaryDirectory

from temporalio import activity, workflow
from temporalio.client import WorkflowExecutionStatus
from temporalio.testing import WorkflowEnvironment
from temporalio.worker import UnsandboxedWorkflowRunner, Worker


@activity.defn
async def charge() -> str:
    return "receipt"


@workflow.defn(sandboxed=False)
class Order:
    @workflow.run
    async def run(self) -> str:
        return await workflow.execute_activity(charge, start_to_close_timeout=timedelta(seconds=5))


async def main(program: str, database: str) -> bool:
    os.environ["TEMPORAL_VERSION_CHECK_DISABLED"] = "1"
    settings = {"dev_server_existing_path": program, "dev_server_database_filename": database}
    work = {
        "task_queue": "orders",
        "workflows": [Order],
        "workflow_runner": UnsandboxedWorkflowRunner(),
    }
    # This worker has no activities, so the run stops with its charge scheduled.
    async with (
        await WorkflowEnvironment.start_local(**settings) as server,
        Worker(server.client, **work),
    ):
        handle = await server.client.start_workflow(Order.run, id="order-1", task_queue="orders")
        while not (await handle.describe()).raw_description.pending_activities:
            await asyncio.sleep(0.1)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute(
            "UPDATE history_node SET data = substr(data, 1, length(data) / 2) "
            "WHERE instr(data, CAST('charge' AS BLOB))"
        )
    async with (
        await WorkflowEnvironment.start_local(**settings) as server,
        Worker(server.client, activities=[charge], **work),
    ):
        handle = server.client.get_workflow_handle("order-1")
        result = asyncio.create_task(handle.result())
        done, _ = await asyncio.wait([result], timeout=15)
        result.cancel()
        status = (await handle.describe()).status
    print(f"After 15 s, result() has {'returned' if done else 'not returned'}. Status: {status!r}")
    return not done and status is WorkflowExecutionStatus.RUNNING


if __name__ == "__main__":
    temporal = shutil.which("temporal") or sys.exit("The `temporal` program is not on the PATH.")
    with TemporaryDirectory() as folder:
        sys.exit(0 if asyncio.run(main(temporal, f"{folder}/temporal.db")) else 1)
