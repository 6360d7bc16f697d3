"""A signal that is sent twice answers two questions. An Update with an id answers one.

Needs the `temporal` program on the PATH.
"""

import asyncio
import os
import shutil
import sys

from temporalio import workflow
from temporalio.testing import WorkflowEnvironment
from temporalio.worker import UnsandboxedWorkflowRunner, Worker


@workflow.defn(sandboxed=False)
class Order:
    def __init__(self) -> None:
        self.latest = ""
        self.taken: list[str] = []

    @workflow.run
    async def run(self) -> None:
        while True:
            await workflow.wait_condition(lambda: bool(self.latest))
            self.taken.append(self.latest)
            self.latest = ""

    @workflow.signal
    def signal(self, answer: str) -> None:
        self.latest = answer

    @workflow.update
    def update(self, answer: str) -> None:
        self.latest = answer

    @workflow.query
    def answers(self) -> list[str]:
        return self.taken


async def main(program: str) -> bool:
    os.environ["TEMPORAL_VERSION_CHECK_DISABLED"] = "1"
    runner = UnsandboxedWorkflowRunner()
    async with (
        await WorkflowEnvironment.start_local(dev_server_existing_path=program) as server,
        Worker(server.client, task_queue="orders", workflows=[Order], workflow_runner=runner),
    ):
        signalled = await server.client.start_workflow(Order.run, id="a", task_queue="orders")
        updated = await server.client.start_workflow(Order.run, id="b", task_queue="orders")
        for _ in range(2):
            await signalled.signal(Order.signal, "yes to the first")
            await updated.execute_update(Order.update, "yes to the first", id="first")
            taken = [await handle.query(Order.answers) for handle in (signalled, updated)]
    print(f"Taken from signals: {taken[0]}. From updates: {taken[1]}")
    return list(map(len, taken)) == [2, 1]


if __name__ == "__main__":
    temporal = shutil.which("temporal") or sys.exit("The `temporal` program is not on the PATH.")
    sys.exit(0 if asyncio.run(main(temporal)) else 1)
