"""In a workflow, an agent's whole run is one superstep, so a resume does all of its turns again."""

import asyncio
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory
from typing import Any
from uuid import uuid4

from agent_framework import (
    Agent,
    BaseChatClient,
    ChatMiddlewareLayer,
    ChatResponse,
    Content,
    FileCheckpointStorage,
    FunctionInvocationLayer,
    Message,
    Workflow,
    WorkflowBuilder,
    tool,
)

charges: list[str] = []


class Scripted(FunctionInvocationLayer, ChatMiddlewareLayer, BaseChatClient):
    """Calls charge unless it sees its result. The request after the first charge fails."""

    async def _inner_get_response(self, *, messages: Any, **settings: Any) -> Any:
        charged = any(p.type == "function_result" for m in messages for p in m.contents)
        if charged and not resumed.is_set():
            raise ConnectionError
        call = Content.from_function_call(uuid4().hex, "charge", arguments="{}")
        return ChatResponse(messages=Message("assistant", ["Done." if charged else call]))


def charge() -> str:
    charges.append("order")
    return "charged"


def build(storage: FileCheckpointStorage) -> Workflow:
    agent = Agent(Scripted(), id="agent", name="agent", tools=[tool(charge)])
    return WorkflowBuilder(name="order", start_executor=agent, checkpoint_storage=storage).build()


async def main(storage: FileCheckpointStorage) -> bool:
    with suppress(ConnectionError):
        await build(storage).run("Pay.")
    resumed.set()
    latest = await storage.get_latest(workflow_name="order")
    assert latest
    await build(storage).run(checkpoint_id=latest.checkpoint_id)
    print(f"The model failed after the charge. With the resume, it was made {len(charges)} times.")
    return len(charges) == 2


resumed = asyncio.Event()
with TemporaryDirectory() as folder:
    sys.exit(0 if asyncio.run(main(FileCheckpointStorage(folder))) else 1)
