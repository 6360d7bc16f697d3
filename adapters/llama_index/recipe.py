"""A LlamaIndex workflow that survives crashes, duplicate answers and races. Copy this file.

    run = SavedRun(OrderWorkflow(), Path("order-1.json"))  # its state extends CheckedState
    (question,) = (await run.start()).questions
    await run.answer(question, Approval(response="yes"))

Ask with a pair of steps: one returns an `InputRequiredEvent`, and another takes an event class that
only this question's answers have. In a loop, put the round in the question. The lock is a file, so
it holds on one machine. Calls still need idempotency keys.
"""

import asyncio
import fcntl
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict
from workflows import Context, Workflow
from workflows.events import (
    Event,
    InputRequiredEvent,
    StepState,
    StepStateChanged,
    UnhandledEvent,
    WorkflowIdleEvent,
)


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


class CheckedState(BaseModel):
    model_config = ConfigDict(validate_assignment=True)


class _Marker(Event):
    """No step takes this. Once it is reported as unhandled, the answer before it has been read."""


@dataclass
class Record:
    """`questions` holds the fields of each open question. An idle run with none has ended."""

    context: dict[str, Any] | None = None
    questions: list[dict[str, Any]] = field(default_factory=list)
    idle: bool = False


class SavedRun:
    def __init__(self, workflow: Workflow, path: Path) -> None:
        self._workflow, self._path = workflow, path

    async def start(self) -> Record:
        async with self._locked():
            return await self._run(Record())

    async def recover(self) -> Record:
        async with self._locked():
            return await self._recovered()

    async def answer(self, question: dict[str, Any], answer: Event) -> Record:
        async with self._locked():
            record = await self._recovered()
            if question not in record.questions:
                raise QuestionNotOpen(question)
            record.questions.remove(question)
            return await self._run(record, answer)

    async def _recovered(self) -> Record:
        record = Record(**json.loads(self._path.read_text()))
        return record if record.idle else await self._run(record)

    async def _run(self, record: Record, *events: Event) -> Record:
        context = Context.from_dict(self._workflow, record.context) if record.context else None
        handler = self._workflow.run(ctx=context)
        for event in (*events, _Marker()):
            await handler.send_event(event)
        all_read = False
        async for seen in handler.stream_events(expose_internal=True):
            if isinstance(seen, InputRequiredEvent):
                record.questions.append(seen.model_dump(mode="json"))
                self._save(record, handler.ctx)
            elif isinstance(seen, StepStateChanged) and seen.step_state == StepState.NOT_RUNNING:
                self._save(record, handler.ctx)
            elif isinstance(seen, UnhandledEvent) and seen.event_type == _Marker.__name__:
                all_read = True
            elif isinstance(seen, WorkflowIdleEvent) and all_read and record.questions:
                self._save(record, handler.ctx, idle=True)
                await handler.cancel_run()
                return record
        await handler
        self._save(record, handler.ctx, idle=True)
        return record

    def _save(self, record: Record, context: Context[Any], idle: bool = False) -> None:
        record.context, record.idle = context.to_dict(), idle
        # To resume from the snapshot of a failed run would start it anew.
        if idle or record.context["is_running"]:
            draft = Path(f"{self._path}.draft")
            draft.write_text(json.dumps(vars(record)))
            draft.replace(self._path)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        # The system releases this lock when its process dies.
        with Path(f"{self._path}.lock").open("w") as file:
            while not _try_lock(file):
                await asyncio.sleep(0.05)
            yield


def _try_lock(file: Any) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
