"""LlamaIndex: a snapshot whose waiting step has been renamed loads, and then never goes on."""

import asyncio
import sys

from workflows import Context, Workflow, step
from workflows.events import HumanResponseEvent, InputRequiredEvent, StartEvent, StopEvent


async def wait(ctx: Context) -> StopEvent:
    await ctx.wait_for_event(HumanResponseEvent, InputRequiredEvent(), "refund")
    return StopEvent()


class Old(Workflow):
    @step
    async def ask(self, ctx: Context, ev: StartEvent) -> StopEvent:
        return await wait(ctx)


class New(Workflow):
    @step
    async def review(self, ctx: Context, ev: StartEvent) -> StopEvent:
        return await wait(ctx)


async def ends_on(workflow: Workflow) -> bool:
    handler = Old().run()
    await anext(handler.stream_events())
    snapshot = handler.ctx.to_dict()
    await handler.cancel_run()

    handler = workflow.run(ctx=Context.from_dict(workflow, snapshot))
    await handler.send_event(HumanResponseEvent())
    await asyncio.sleep(2)
    ended = handler.is_done()
    await handler.cancel_run()
    print(f"After its answer, the run on {type(workflow).__name__} has ended: {ended}.")
    return ended


sys.exit(0 if [asyncio.run(ends_on(code())) for code in (Old, New)] == [True, False] else 1)
