"""Temporal: one worker runs the workflow, the server keeps its history, and clients signal it."""

import asyncio
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal
from uuid import uuid4

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.enums.v1 import ResetReapplyExcludeType
from temporalio.api.workflowservice.v1 import (
    DeleteWorkflowExecutionRequest,
    ResetWorkflowExecutionRequest,
)
from temporalio.bridge.worker import Worker as CoreWorker
from temporalio.client import Client, WorkflowExecutionStatus, WorkflowFailureError
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Failed,
    Finished,
    Outcome,
    Run,
    Unsupported,
    watch_writes,
)
from resume_conformance.adapters.temporal import workflows
from resume_conformance.adapters.temporal.progress import Progress
from resume_conformance.adapters.temporal.server import dev_server
from resume_conformance.adapters.temporal.workflows import AnyWorkflow

_SHARED = "this target's server holds all runs in its memory; temporal/db-file tests that"


class TemporalAdapter(Adapter):
    supports: Collection[Ability] = (
        "questions-in-one-step",
        "parallel",
        "parallel-questions",
        "dynamic-fan-out",
        "questions-at-once",
        "switch",
        "loop",
        "nested",
        "typed-state",
        "concurrent-replies",
        "concurrent-recovery",
        "write-faults",
        "named-start",
        "changing-question",
        "renamed-step",
    )
    lacks: Mapping[Ability, str] = {
        "breakpoint": "a workflow pauses only where its code waits",
        "fork-with-answer": "a reset and the signal that follows it are two calls",
        "unaddressed-reply": "there is one form of signal; what it names is up to the workflow",
        "damage-store": _SHARED,
        "copy-store": _SHARED,
    }
    recovery_delay = workflows.DEATH_NOTICED.total_seconds()

    def __init__(self, answers: Literal["by-question", "signal", "update"] = "by-question") -> None:
        """With `signal` or `update`, the workflow has one slot for the latest answer."""
        self._answers = answers
        if answers != "by-question":
            one_slot = "a workflow with one slot for answers can wait for only one at a time"
            self.lacks = {
                **self.lacks,
                "parallel-questions": one_slot,
                "questions-at-once": one_slot,
            }

    @contextmanager
    def serve(self, folder: Path) -> Iterator[Mapping[str, Any]]:
        with dev_server(folder) as address:
            yield {"address": address}

    async def open(self, run: Run) -> None:
        await self._connect(run, run.server["address"])

    async def _connect(self, run: Run, address: str) -> None:
        self._client = await Client.connect(address)
        self._schema = workflows.state_class(run)
        self._progress = Progress(self._client)

    async def start(self, run: Run) -> None:
        self._launch(run)
        async with run.writing("start"):
            await self._client.start_workflow(
                workflows.MAIN,
                self._schema(),
                id=run.id,
                task_queue=run.id,
                task_timeout=workflows.DEATH_NOTICED,
            )

    async def recover(self, run: Run) -> None:
        self._launch(run)

    async def reply(self, run: Run, asked: Asked, answer: str) -> None:
        handle = self._client.get_workflow_handle(asked.address["workflow"])
        arguments = [asked.prompt, answer]
        async with run.writing("answer"):
            if self._answers == "update":
                await handle.execute_update("answer_as_update", args=arguments, id=asked.prompt)
            else:
                await handle.signal(AnyWorkflow.answer, args=arguments)

    async def fork(self, run: Run, asked: Asked) -> None:
        if asked.address["workflow"] != run.id:
            raise Unsupported(
                "a reset takes back one workflow, and a child that is reset does not reopen its "
                "finished parent"
            )
        await self._client.workflow_service.reset_workflow_execution(
            ResetWorkflowExecutionRequest(
                namespace=self._client.namespace,
                workflow_execution=WorkflowExecution(
                    workflow_id=run.id, run_id=asked.address["run"]
                ),
                workflow_task_finish_event_id=asked.address["task"],
                reset_reapply_exclude_types=[
                    ResetReapplyExcludeType.RESET_REAPPLY_EXCLUDE_TYPE_SIGNAL,
                    ResetReapplyExcludeType.RESET_REAPPLY_EXCLUDE_TYPE_UPDATE,
                ],
                reason="to answer differently",
                request_id=str(uuid4()),
            )
        )
        self._launch(run)

    async def watch(self, run: Run) -> Outcome | None:
        if self._working.done():
            self._working.result()
        handle = self._client.get_workflow_handle(run.id, result_type=self._schema)
        found = await handle.describe()
        if found.status is WorkflowExecutionStatus.RUNNING:
            return await self._progress.parked(found)
        try:
            return Finished(vars(await handle.result()))
        except WorkflowFailureError as failure:
            cause: BaseException = failure
            while cause.__cause__:
                cause = cause.__cause__
            return Failed(str(cause))

    async def erase_store(self, run: Run) -> None:
        await self.open(run)
        await self._client.workflow_service.delete_workflow_execution(
            DeleteWorkflowExecutionRequest(
                namespace=self._client.namespace,
                workflow_execution=WorkflowExecution(workflow_id=run.id),
            )
        )
        # The server deletes in the background.
        try:
            while await self._client.get_workflow_handle(run.id).describe():
                await asyncio.sleep(0.05)
        except RPCError as error:
            if error.status is not RPCStatusCode.NOT_FOUND:
                raise

    def _launch(self, run: Run) -> None:
        # A step is saved by reporting its result to the server. No interceptor surrounds that.
        watch_writes(run, CoreWorker, "complete_activity_task")
        AnyWorkflow.run, AnyWorkflow.schema = run, self._schema
        AnyWorkflow.one_slot = self._answers != "by-question"
        steps = run.steps().values()
        worker = Worker(
            self._client,
            task_queue=run.id,
            workflows=[AnyWorkflow],
            activities=[workflows.activity_for(run, step, self._schema) for step in steps],
            workflow_runner=UnsandboxedWorkflowRunner(),
            # With a cache, the next task would first wait for the worker that was killed.
            max_cached_workflows=0,
            max_heartbeat_throttle_interval=workflows.HEARTBEAT,
            # This turns off the deadlock detector, which a crowded machine would trip.
            debug_mode=True,
        )
        self._working = asyncio.create_task(worker.run())
