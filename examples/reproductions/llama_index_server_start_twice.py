"""LlamaIndex's server runs a workflow again under the handler_id of one that has ended."""

import asyncio
import sys

import httpx
from llama_agents.server import WorkflowServer
from workflows import Workflow, step
from workflows.events import StartEvent, StopEvent

charged: list[str] = []


class Order(Workflow):
    @step
    async def charge(self, ev: StartEvent) -> StopEvent:
        charged.append("order-1")
        return StopEvent()


async def main() -> None:
    server = WorkflowServer()
    server.add_workflow("order", Order())
    transport = httpx.ASGITransport(server.app)
    async with server.contextmanager(), httpx.AsyncClient(transport=transport) as client:
        for _ in range(2):
            url = "http://127.0.0.1/workflows/order/run"
            (await client.post(url, json={"handler_id": "order-1"})).raise_for_status()


asyncio.run(main())
print(f"Charged for {charged}.")
sys.exit(0 if len(charged) == 2 else 1)
