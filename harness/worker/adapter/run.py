"""The run that every adapter is handed. Its steps do what the controller tells them to."""

import asyncio
import encodings.idna  # noqa: F401  (or each worker would load it for its first call)
import secrets
import threading
from collections.abc import Mapping
from concurrent.futures import Future
from http.client import HTTPConnection
from pathlib import Path
from typing import Any, Literal

from resume_conformance.adapters.api import Run
from resume_conformance.harness.worker.adapter.inspection import check_step_call
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import (
    Abort,
    Choose,
    Enter,
    Leave,
    Proceed,
    RunInfo,
    Write,
)
from resume_conformance.scenarios.graph import state as names
from resume_conformance.scenarios.graph.links import Link, links
from resume_conformance.scenarios.graph.state import Field, Prompt, State
from resume_conformance.scenarios.graph.values import sample
from resume_conformance.scenarios.graph.workflow import Step, Workflow

MAX_SHOWN = 120


class PlannedFailure(RuntimeError):
    """What a step raises when the scenario has it fail."""


class WorkerRun(Run):
    def __init__(self, channel: Channel, data: RunInfo) -> None:
        self.id: str = data.id
        self.store = Path(data.store)
        self.scratch = Path(data.scratch)
        self.server: Mapping[str, Any] = data.server
        self.workflow = Workflow.from_data(data.workflow)
        self.fields: Mapping[str, Field] = names.fields(self.workflow, data.extra_field)
        self.slow_store = data.slow_store
        self._channel = channel
        self._data = data

    def links(self, workflow: Workflow | None = None) -> Mapping[str, Link]:
        return links(workflow or self.workflow, self._choosing if self._data.hold_routers else None)

    def _choosing(self, step: str) -> None:
        if self._channel.ask(Choose(step)).fail:
            raise PlannedFailure(f"the router after {step} fails once, as planned")

    def prompt(self, question: str, state: State) -> str:
        asker = self.workflow.askers[question]
        round_ = names.round_of(self.workflow, asker.name, state)
        prompt = Prompt(question, round_, state.get(names.TOKEN) or "")
        return f"{prompt}|{secrets.token_hex(4)}" if asker.stamped else str(prompt)

    def answered(self, question: str, answer: Any) -> dict[str, Any]:
        return {names.answer_field(question): answer}

    def writing(self, label: str = "write") -> "StoreWrite":
        return StoreWrite(self._channel, label, self._data.hold_writes)

    def step(self, step: Step, state: State) -> dict[str, Any]:
        entry = self._entry(step, state)
        try:
            order = self._channel.ask(entry)
            update = self._update(step, order)
            if order.call:
                self._call(**order.call)
            self._channel.ask(Leave(entry.body, self.shown(update)))
        except BaseException:
            self._channel.tell(Abort(entry.body))
            raise
        return update

    async def astep(self, step: Step, state: State) -> dict[str, Any]:
        entry = self._entry(step, state)
        try:
            order = await self._channel.aask(entry)
            update = self._update(step, order)
            if order.call:
                await self._call_in_thread(order.call)
            await self._channel.aask(Leave(entry.body, self.shown(update)))
        except BaseException:
            self._channel.tell(Abort(entry.body))
            raise
        return update

    def shown(self, state: State) -> dict[str, Any]:
        """The state for the history. The sample value shows as true if it is intact, and
        anything else that is not what its field declares as `{"repr": ...}`."""
        shown: dict[str, Any] = {}
        for name, field in self.fields.items():
            value = state.get(name)
            if name == names.VALUE and value is not None:
                intact = value == sample(self.workflow.value).value
                shown[name] = True if intact else odd(value)
            elif value is not None and not isinstance(value, field.type):
                shown[name] = odd(value)
            elif value:
                shown[name] = value[:MAX_SHOWN] if isinstance(value, str) else value
        return shown

    def _entry(self, step: Step, state: State) -> Enter:
        check_step_call(step, state)
        return Enter(secrets.token_hex(4), step.name, self.shown(state))

    def _update(self, step: Step, order: Proceed) -> dict[str, Any]:
        if order.fail:
            raise PlannedFailure(f"{step.name} fails once, as planned")
        update = order.update or {}
        if names.VALUE in update:
            update[names.VALUE] = sample(self.workflow.value).value
        return update

    def _call(self, path: str, headers: dict[str, str], body: str) -> None:
        connection = HTTPConnection("127.0.0.1", self._data.port)
        try:
            connection.request("POST", path, body.encode(), headers)
            connection.getresponse().read()
        finally:
            connection.close()

    async def _call_in_thread(self, request: dict[str, Any]) -> None:
        # The loop's own executor has few threads, and held calls would use them all up.
        done: Future[None] = Future()
        done.set_running_or_notify_cancel()

        def call() -> None:
            try:
                self._call(**request)
            except Exception as error:
                done.set_exception(error)
            else:
                done.set_result(None)

        threading.Thread(target=call, daemon=True).start()
        await asyncio.wrap_future(done)


def odd(value: object) -> dict[str, Any]:
    return {"repr": repr(value)[:MAX_SHOWN]}


class StoreWrite:
    """Reports a write. It waits for the controller only where a fault may strike one."""

    def __init__(self, channel: Channel, label: str, held: bool) -> None:
        self._channel, self._held = channel, held
        self._label, self._id = label, secrets.token_hex(4)

    def __enter__(self) -> None:
        self._obey(self._report("begin"))

    def __exit__(self, *error: object) -> None:
        self._report("end")

    async def __aenter__(self) -> None:
        try:
            self._obey(await self._areport("begin"))
        except asyncio.CancelledError:
            self._channel.tell(Write("abort", self._id, self._label))
            raise

    async def __aexit__(self, *error: object) -> None:
        await self._areport("end")

    def _report(self, stage: Literal["begin", "end"]) -> Proceed:
        if self._held:
            return self._channel.ask(Write(stage, self._id, self._label))
        self._channel.tell(Write(stage, self._id, self._label))
        return Proceed()

    async def _areport(self, stage: Literal["begin", "end"]) -> Proceed:
        if self._held:
            return await self._channel.aask(Write(stage, self._id, self._label))
        return self._report(stage)

    def _obey(self, order: Proceed) -> None:
        if order.fail:
            raise OSError(28, "No space left on device (a planned fault)")
