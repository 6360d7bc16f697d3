"""A LlamaIndex workflow that survives crashes, duplicate requests and races. Copy this file.

    run = SavedRun(OrderWorkflow(), Path("order-1.json"))  # its state extends CheckedState
    (question,) = (await run.start(order="17")).questions
    await run.answer(question, Approval(response="yes"))
    await run.recover()  # after a crash or an exception, in any process

Ask with a pair of steps: one returns an `InputRequiredEvent`, and another takes an event class that
only this question's answers have. `wait_for_event` raises here, since it loses track of answers.

Not covered:
- A step that was cut short runs again, so its calls need idempotency keys. An agent or a workflow
  inside it starts again too, and what it had put in the state may have been saved.
- Streaming to the caller, and machines that do not share the file's locks.
"""

import asyncio
import fcntl
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from uuid import uuid4
from weakref import WeakSet

from pydantic import BaseModel, ConfigDict
from workflows import Context, Workflow
from workflows.context import JsonSerializer
from workflows.events import (
    Event,
    InputRequiredEvent,
    StepState,
    StepStateChanged,
    UnhandledEvent,
    WorkflowIdleEvent,
)

_JSON, _ENDED = JsonSerializer(), StepState.NOT_RUNNING


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


class CheckedState(BaseModel):
    model_config = ConfigDict(validate_assignment=True)


class _Marker(Event):
    """No step takes this. Once it is reported as unhandled, the answer before it has been read."""


@dataclass
class Record:
    context: dict[str, Any] | None = None
    questions: list[dict[str, Any]] = field(default_factory=list)
    """The fields of each open question, with a `question_id`. An idle run with none has ended."""
    idle: bool = False
    inputs: str = "{}"
    answer: str | None = None
    """An answer that `context` does not hold yet."""
    output: str = "null"

    @property
    def result(self) -> Any:
        return _JSON.deserialize(self.output)


class SavedRun:
    def __init__(self, workflow: Workflow, path: Path) -> None:
        self._workflow, self._path = workflow, path

    async def start(self, **inputs: Any) -> Record:
        """`inputs` are those of `Workflow.run`. Given again, it goes on with its run."""
        async with _locked(self._path):
            if not self._path.exists():
                self._save(Record(inputs=_JSON.serialize(inputs)))
            elif _JSON.deserialize(self._load().inputs) != inputs:
                raise FileExistsError(f"{self._path} holds another run: recover() goes on with it")
            return await self._go_on()

    async def recover(self) -> Record:
        async with _locked(self._path):
            return await self._go_on()

    async def answer(self, question: dict[str, Any], answer: Event) -> Record:
        async with _locked(self._path):
            record = await self._go_on()
            if question not in record.questions:
                raise QuestionNotOpen(question)
            if not any(type(answer) in each for each in self._accepted_events()):
                raise TypeError(f"no step takes a {type(answer).__name__}")
            record.questions.remove(question)
            self._save(replace(record, idle=False, answer=_JSON.serialize(answer)))
            return await self._go_on()

    async def _go_on(self) -> Record:
        if (record := self._load()).idle:
            return record
        if record.context:
            if renamed := _busy_steps(record.context) - self._workflow._get_steps().keys():
                raise LookupError(f"the run has work for {renamed}, which the workflow lacks")
            handler = self._workflow.run(ctx=Context.from_dict(self._workflow, record.context))
        else:
            handler = self._workflow.run(**_JSON.deserialize(record.inputs))
        try:
            await self._follow(handler, record)
        finally:  # No step may go on without the lock.
            if not handler.is_done():
                await handler.cancel_run()
        self._save(record)
        return record

    async def _follow(self, handler: Any, record: Record) -> None:
        """Save after each step, until the run ends or waits for its answers."""
        if record.answer:
            await handler.send_event(_JSON.deserialize(record.answer))
        await handler.send_event(_Marker())
        all_read = changed = False
        unread = handler._external_adapter._queues.publish_queue
        async for seen in handler.stream_events(expose_internal=True):
            if isinstance(seen, InputRequiredEvent):
                asked = seen.model_dump(mode="json") | {"question_id": uuid4().hex}
                record.questions.append(asked)
                changed = True
            elif isinstance(seen, UnhandledEvent) and seen.event_type == _Marker.__name__:
                all_read, changed, record.answer = True, True, None
            elif isinstance(seen, WorkflowIdleEvent) and all_read and record.questions:
                record.context, record.idle = _snapshot(handler), True
                return
            elif isinstance(seen, StepStateChanged) and seen.step_state == _ENDED:
                changed = True
            # A snapshot lacks the questions that are still unread. A failed run's would start anew.
            if changed and unread.empty() and not record.answer:
                changed = False
                if (context := _snapshot(handler))["is_running"]:
                    self._save(replace(record, context=context))
        record.output = _JSON.serialize(await handler)
        record.context, record.idle, record.questions = handler.ctx.to_dict(), True, []

    def _accepted_events(self) -> list[Any]:
        return [step._step_config.accepted_events for step in self._workflow._get_steps().values()]

    def _load(self) -> Record:
        return Record(**json.loads(self._path.read_text()))

    def _save(self, record: Record) -> None:
        draft = Path(f"{self._path}.draft")
        draft.write_text(json.dumps(vars(record)))
        draft.replace(self._path)


def _busy_steps(context: dict[str, Any]) -> set[str]:
    work = "queue", "in_progress", "collected_events"
    return {name for name, step in context["workers"].items() if any(map(step.get, work))}


def _snapshot(handler: Any) -> dict[str, Any]:
    context: dict[str, Any] = handler.ctx.to_dict()
    if any(step["collected_waiters"] for step in context["workers"].values()):
        raise TypeError("a restored wait_for_event takes any answer: ask with a pair of steps")
    return context


# A lock ends with the last descriptor of its file, so a forked child must not keep a copy.
_LOCKS: WeakSet[Any] = WeakSet()
os.register_at_fork(after_in_child=lambda: [file.close() for file in _LOCKS])


@asynccontextmanager
async def _locked(path: Path) -> AsyncIterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{path}.lock").open("ab", buffering=0) as file:
        _LOCKS.add(file)
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(0.05)
        yield
