"""Two replies that load the same Agent Framework checkpoint are both acted on.

Nothing claims a pending request: each reply writes a new checkpoint file of its own.
"""

import asyncio
import sys
import tempfile

from agent_framework import (
    Executor,
    FileCheckpointStorage,
    Workflow,
    WorkflowBuilder,
    WorkflowContext,
    handler,
    response_handler,
)

acted_on: list[str] = []


class Gate(Executor):
    @handler
    async def ask(self, draft: str, ctx: WorkflowContext) -> None:
        await ctx.request_info(draft, str)

    @response_handler
    async def send(self, draft: str, answer: str, ctx: WorkflowContext) -> None:
        acted_on.append(answer)


async def main(folder: str) -> None:
    storage = FileCheckpointStorage(folder)

    def build() -> Workflow:
        gate = Gate(id="gate")
        return WorkflowBuilder(name="mail", start_executor=gate, checkpoint_storage=storage).build()

    [request] = (await build().run("draft")).get_request_info_events()

    both_loaded = asyncio.Barrier(2)

    async def reply(answer: str) -> None:
        latest = await storage.get_latest(workflow_name="mail")
        assert latest
        await both_loaded.wait()
        await build().run(
            checkpoint_id=latest.checkpoint_id, responses={request.request_id: answer}
        )

    await asyncio.gather(reply("yes"), reply("no"), return_exceptions=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        asyncio.run(main(name))
    print(f"one question, answers acted on: {acted_on}")
    sys.exit(0 if len(acted_on) == 2 else 1)
