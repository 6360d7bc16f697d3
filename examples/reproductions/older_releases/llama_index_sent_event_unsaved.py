"""On llama-index-workflows 2.14.0, the snapshot after a step lacks the event that the step sent.

An agent starts its tool calls in this way, so a run that is restored from there has nothing to do.
"""

import asyncio
import sys

from workflows import Context, Workflow, step
from workflows.events import Event, StartEvent, StepState, StopEvent


class Call(Event):
    pass


class Agent(Workflow):
    @step
    async def plan(self, ctx: Context, ev: StartEvent) -> Call | None:
        ctx.send_event(Call())
        return None

    @step
    async def call_tool(self, ev: Call) -> StopEvent:
        await asyncio.sleep(0.1)
        return StopEvent()


async def hangs() -> bool:
    workflow = Agent(timeout=None)
    handler = workflow.run()
    snapshots = [
        handler.ctx.to_dict()
        async for event in handler.stream_events(expose_internal=True)
        if getattr(event, "step_state", None) == StepState.NOT_RUNNING
    ]
    await handler

    handler = workflow.run(ctx=Context.from_dict(workflow, snapshots[0]))
    await asyncio.sleep(2)
    print(f"Restored from the snapshot after plan, the run ended: {handler.is_done()}.")
    return not handler.is_done()


sys.exit(0 if asyncio.run(hangs()) else 1)
