"""What differs between the releases of llama-index-workflows."""

import asyncio
from collections.abc import AsyncIterator
from importlib.metadata import version
from typing import Any

from workflows import events
from workflows.events import Event, StepState, StepStateChanged

_RELEASE = tuple(map(int, version("llama-index-workflows").split(".")[:2]))
JOINS_BY_PARAMETERS = _RELEASE >= (2, 22)
# From 2.12 it did, but only for wait_for_event, and only just after a step.
_REPORTS_IDLE = _RELEASE >= (2, 15)
# Far more than it takes the runtime to get from one step to the next.
TURNS_TO_SETTLE = 200


class Idle(Event):
    """The run has read all that it was sent, and no step is at work."""


class _Marker(Event):
    """No step accepts this. Sent last, its echo shows that the run has read what came before."""


def ends_a_step(event: Event) -> bool:
    return isinstance(event, StepStateChanged) and event.step_state == StepState.NOT_RUNNING


def send_and_follow(handler: Any, *sent: Event) -> AsyncIterator[Event]:
    """The run's events, the internal ones too, with an `Idle` whenever it is."""
    return (_by_its_reports if _REPORTS_IDLE else _by_counting_steps)(handler, *sent)


async def _by_its_reports(handler: Any, *sent: Event) -> AsyncIterator[Event]:
    for event in (*sent, _Marker()):
        await handler.send_event(event)
    all_read = False
    async for event in handler.stream_events(expose_internal=True):
        if isinstance(event, events.UnhandledEvent) and event.event_type == _Marker.__name__:
            all_read = True
        yield Idle() if all_read and isinstance(event, events.WorkflowIdleEvent) else event


async def _by_counting_steps(handler: Any, *sent: Event) -> AsyncIterator[Event]:
    """Between steps the runtime waits for no I/O, so turns of the event loop measure its silence,
    whatever the machine's load."""
    for event in sent:
        handler.ctx.send_event(event)
    stream, at_work = handler.stream_events(expose_internal=True), 0
    while True:
        coming = asyncio.ensure_future(anext(stream, None))
        for _ in range(TURNS_TO_SETTLE):
            if at_work or coming.done():
                break
            await asyncio.sleep(0)
        else:
            yield Idle()
        if (seen := await coming) is None:
            return
        if isinstance(seen, StepStateChanged):
            at_work += {StepState.RUNNING: 1, StepState.NOT_RUNNING: -1}.get(seen.step_state, 0)
        yield seen
