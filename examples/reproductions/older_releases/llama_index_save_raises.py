"""Before llama-index-workflows 2.12.2, a run that was restored inside a step cannot be saved."""

import asyncio
import sys

from workflows import Context, Workflow, step
from workflows.events import Event, StartEvent, StepState, StopEvent


class Charged(Event):
    pass


class Order(Workflow):
    @step
    async def charge(self, ev: StartEvent) -> Charged:
        await asyncio.sleep(0.2)
        return Charged()

    @step
    async def notify(self, ev: Charged) -> StopEvent:
        return StopEvent()


async def save_raises() -> bool:
    workflow = Order()
    handler = workflow.run()
    await anext(handler.stream_events(expose_internal=True))
    in_charge = handler.ctx.to_dict()
    await handler

    handler = workflow.run(ctx=Context.from_dict(workflow, in_charge))
    try:
        async for event in handler.stream_events(expose_internal=True):
            if getattr(event, "step_state", None) == StepState.NOT_RUNNING:
                handler.ctx.to_dict()
    except ValueError as error:
        print(f"to_dict raised: {error}")
        return True
    return False


sys.exit(0 if asyncio.run(save_raises()) else 1)
