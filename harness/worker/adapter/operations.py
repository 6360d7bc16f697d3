"""The jobs that a worker does with an adapter."""

import asyncio
import inspect
import os
import signal
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from resume_conformance.adapters.api import AdapterMistake, Asked, Failed, Finished, Parked
from resume_conformance.harness.worker.adapter import adapter_errors, inspection
from resume_conformance.harness.worker.adapter.agent_run import WorkerAgentRun
from resume_conformance.harness.worker.adapter.run import WorkerRun
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import (
    AdapterJob,
    Alive,
    AtBarrier,
    Message,
    OperationResult,
    Outcome,
    Proceed,
    Result,
    ThreadDone,
    typed_argument,
)
from resume_conformance.scenarios.graph.state import Prompt

POLL_SECONDS = 0.02


def versions(channel: Channel, job: AdapterJob) -> None:
    channel.tell(Result(inspection.versions(job.operation.arguments)))


def describe(channel: Channel, job: AdapterJob) -> None:
    adapter = inspection.load_adapter(job.factory, job.options)
    channel.tell(Result(vars(inspection.describe(adapter))))


def serve(channel: Channel, job: AdapterJob) -> None:
    adapter = inspection.load_adapter(job.factory, job.options)
    with adapter.serve(Path(job.folder)) as settings:
        channel.ask(Result(dict(settings)))


def tamper(channel: Channel, job: AdapterJob) -> None:
    """Damage, erase, copy or restore the store."""
    session = Session(channel, job)
    method, given = job.operation.method, job.operation.arguments
    arguments = given if method == "damage_store" else map(Path, given)
    channel.tell(Result(session.call(method, *arguments)))


def operate(channel: Channel, job: AdapterJob) -> None:
    """Start, recover, reply or fork."""
    Session(channel, job).operate()


class Session:
    """One adapter on one run. An event loop is made only for an adapter that needs one."""

    def __init__(self, channel: Channel, job: AdapterJob) -> None:
        self._channel, self._job = channel, job
        assert job.run
        if job.run.isolated:
            os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = job.run.scratch
        self._adapter = inspection.load_adapter(job.factory, job.options)
        self._run = (WorkerAgentRun if "turns" in job.run.workflow else WorkerRun)(channel, job.run)
        self._runner: asyncio.Runner | None = None
        self._messaging = inspection.overrides(self._adapter, "watch")

    def call(self, method: str, *arguments: Any) -> Any:
        return self._await(getattr(self._adapter, method)(self._run, *arguments))

    def end(self) -> None:
        """For a process that lives on. A worker just exits."""
        try:
            self.call("close")
        finally:
            if self._runner:
                self._runner.close()

    def operate(self) -> None:
        if isinstance(self._run, WorkerAgentRun):
            # As a server that shuts down does, cancel the request, so that its handlers run.
            signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
        self._channel.tell(Alive())
        results = self._reported(self._open_and_perform)
        while patience := self._ask(Outcome(results)).watch:
            results = self._reported(lambda: [self._watch(results[-1], patience)])  # noqa: B023
        try:
            self.call("close")
        except Exception:
            traceback.print_exc()

    def _open_and_perform(self) -> list[OperationResult]:
        self.call("open")
        operation = self._job.operation
        if operation.barrier:
            self._ask(AtBarrier())
        arguments = typed_argument(list(operation.arguments))
        if operation.threads:
            return self._perform_in_threads(operation.method, arguments, operation.threads)
        outcome = self.call(operation.method, *arguments)
        if outcome is None and self._messaging and not operation.method.startswith("reply"):
            return [self._watch(None, float("inf"))]
        return [self._describe(outcome)]

    def _perform_in_threads(
        self, method: str, arguments: Sequence[Any], count: int
    ) -> list[OperationResult]:
        """An async adapter's calls all go to the one loop, as they would in a server."""
        operation = getattr(self._adapter, method)
        results: list[OperationResult] = []
        mistakes: list[BaseException] = []
        barrier = threading.Barrier(count)
        if inspect.iscoroutinefunction(operation):
            self._loop()
        loop = self._runner.get_loop() if self._runner else None

        def perform() -> list[OperationResult]:
            barrier.wait()
            outcome = operation(self._run, *arguments)
            if inspect.isawaitable(outcome) and loop:
                outcome = asyncio.run_coroutine_threadsafe(_awaited(outcome), loop).result()
            elif inspect.isawaitable(outcome):
                outcome = asyncio.run(_awaited(outcome))
            return [self._describe(outcome)]

        def racer() -> None:
            try:
                results.extend(self._reported(perform, quiet=True))
            except BaseException as mistake:
                mistakes.append(mistake)
            self._channel.tell(ThreadDone())

        def race() -> None:
            threads = [threading.Thread(target=racer) for _ in range(count)]
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()

        if self._runner:
            self._await(asyncio.to_thread(race))
        else:
            race()
        if mistakes:
            raise mistakes[0]
        return results

    def _watch(self, previous: OperationResult | None, patience: float) -> OperationResult:
        """The first outcome that is news; or the old one, if nothing moves in time."""
        until = time.monotonic() + patience
        while True:
            outcome = self.call("watch")
            if outcome is not None:
                result = self._describe(outcome)
                if not previous or _gist(result) != _gist(previous) or time.monotonic() > until:
                    return result
            self._await(asyncio.sleep(POLL_SECONDS)) if self._runner else time.sleep(POLL_SECONDS)

    def _reported(
        self, perform: Callable[[], list[OperationResult]], quiet: bool = False
    ) -> list[OperationResult]:
        try:
            return perform()
        except BaseException as error:
            modules = (sys.modules[kind.__module__] for kind in type(self._adapter).__mro__)
            files = frozenset(getattr(module, "__file__", "") for module in modules)
            if mistake := adapter_errors.mistake_in(error, files, self._run.store):
                raise mistake from None
            if self._job.tracebacks and not quiet:
                traceback.print_exc()
            return [OperationResult("raised", error=adapter_errors.describe_refusal(error, files))]

    def _describe(self, outcome: object) -> OperationResult:
        match outcome:
            case Finished(state=None):
                return OperationResult("finished")
            case Finished(state=Mapping() as state):
                return OperationResult("finished", state=self._run.shown(state))
            case Parked(questions=questions) if questions:
                return OperationResult("parked", questions=[self._asked(q) for q in questions])
            case Failed(reason=reason):
                return OperationResult("failed", error=str(reason)[: adapter_errors.MAX_TEXT])
            case None if self._messaging:
                return OperationResult("delivered")
        raise AdapterMistake(
            f"{type(self._adapter).__name__}.{self._job.operation.method} returned "
            f"{outcome!r:.100}. "
            "Return Finished(a mapping of the state), Parked(one or more Asked) or Failed(reason)."
        )

    def _asked(self, asked: Asked) -> Asked:
        try:
            self._run.workflow.askers[Prompt.parse(asked.prompt).question]
        except (AttributeError, KeyError, ValueError):
            raise AdapterMistake(
                f"Parked holds {asked!r:.100}. Give it Asked(the text of run.prompt()), "
                "or for an agent Asked(the order of a call that needs approval)."
            ) from None
        return Asked(asked.prompt, asked.address)

    def _ask(self, message: Message) -> Proceed:
        # The framework's background tasks must go on while the controller makes up its mind.
        if self._runner:
            return self._runner.run(self._channel.aask(message))
        return self._channel.ask(message)

    def _loop(self) -> asyncio.Runner:
        self._runner = self._runner or asyncio.Runner()
        return self._runner

    def _await(self, result: Any) -> Any:
        return self._loop().run(_awaited(result)) if inspect.isawaitable(result) else result


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result


def _gist(result: OperationResult) -> tuple[str, list[str]]:
    return result.status, sorted(str(Prompt.parse(asked.prompt)) for asked in result.questions)
