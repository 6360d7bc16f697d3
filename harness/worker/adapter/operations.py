"""The jobs that a worker does with an adapter."""

import asyncio
import inspect
import sys
import threading
import time
import traceback
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import Any

from resume_conformance.adapters.api import AdapterMistake, Asked, Failed, Finished, Parked
from resume_conformance.harness.worker.adapter import adapter_errors, inspection
from resume_conformance.harness.worker.adapter.run import WorkerRun
from resume_conformance.harness.worker.channel import Channel, Message
from resume_conformance.scenarios.graph.state import Prompt

POLL_SECONDS = 0.02


def versions(channel: Channel, job: Message) -> None:
    channel.tell("result", value=inspection.versions(job["requirements"]))


def describe(channel: Channel, job: Message) -> None:
    adapter = inspection.load_adapter(job["factory"], job["options"])
    channel.tell("result", value=inspection.describe(adapter))


def serve(channel: Channel, job: Message) -> None:
    adapter = inspection.load_adapter(job["factory"], job["options"])
    with adapter.serve(Path(job["folder"])) as settings:
        channel.ask("result", value=dict(settings))


def tamper(channel: Channel, job: Message) -> None:
    """Damage, erase, copy or restore the store."""
    session = Session(channel, job)
    arguments = [Path(job["path"])] if "path" in job else job.get("arguments", [])
    channel.tell("result", value=session.call(job["method"], *arguments))


def operate(channel: Channel, job: Message) -> None:
    """Start, recover, reply or fork."""
    Session(channel, job).operate()


class Session:
    """One adapter on one run. An event loop is made only for an adapter that needs one."""

    def __init__(self, channel: Channel, job: Message) -> None:
        self._channel, self._job = channel, job
        self._adapter = inspection.load_adapter(job["factory"], job["options"])
        self._run = WorkerRun(channel, job["run"])
        self._runner: asyncio.Runner | None = None
        self._messaging = inspection.overrides(self._adapter, "watch")

    def call(self, method: str, *arguments: Any) -> Any:
        return self._await(getattr(self._adapter, method)(self._run, *arguments))

    def operate(self) -> None:
        self._channel.tell("alive")
        report = self._reported(self._open_and_perform)
        while patience := self._ask("outcome", **report).get("watch"):
            report = self._reported(lambda: self._watch(report, patience))  # noqa: B023
        try:
            self.call("close")
        except Exception:
            traceback.print_exc()

    def _open_and_perform(self) -> Message:
        self.call("open")
        method, job = self._job["method"], self._job
        arguments: list[Any] = [Asked(**job["asked"])] if "asked" in job else []
        arguments += [job["answer"]] if "answer" in job else []
        if job.get("barrier"):
            self._ask("ready")
        if job.get("threads"):
            return self._perform_in_threads(method, arguments, job["threads"])
        outcome = self.call(method, *arguments)
        if outcome is None and self._messaging and not method.startswith("reply"):
            return self._watch(None, float("inf"))
        return self._describe(outcome)

    def _perform_in_threads(self, method: str, arguments: list[Any], count: int) -> Message:
        """An async adapter's calls all go to the one loop, as they would in a server."""
        operation = getattr(self._adapter, method)
        reports: list[Message] = []
        mistakes: list[BaseException] = []
        barrier = threading.Barrier(count)
        if inspect.iscoroutinefunction(operation):
            self._loop()
        loop = self._runner.get_loop() if self._runner else None

        def perform() -> Message:
            barrier.wait()
            outcome = operation(self._run, *arguments)
            if inspect.isawaitable(outcome) and loop:
                outcome = asyncio.run_coroutine_threadsafe(_awaited(outcome), loop).result()
            elif inspect.isawaitable(outcome):
                outcome = asyncio.run(_awaited(outcome))
            return self._describe(outcome)

        def racer() -> None:
            try:
                reports.append(self._reported(perform, quiet=True))
            except BaseException as mistake:
                mistakes.append(mistake)
            self._channel.tell("thread-done")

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
        return {"status": "threads", "reports": reports}

    def _watch(self, previous: Message | None, patience: float) -> Message:
        """The first outcome that is news; or the old one, if nothing moves in time."""
        until = time.monotonic() + patience
        while True:
            outcome = self.call("watch")
            if outcome is not None:
                report = self._describe(outcome)
                if _gist(report) != _gist(previous or {}) or time.monotonic() > until:
                    return report
            self._await(asyncio.sleep(POLL_SECONDS)) if self._runner else time.sleep(POLL_SECONDS)

    def _reported(self, perform: Callable[[], Message], quiet: bool = False) -> Message:
        try:
            return perform()
        except BaseException as error:
            modules = (sys.modules[kind.__module__] for kind in type(self._adapter).__mro__)
            files = frozenset(getattr(module, "__file__", "") for module in modules)
            if adapter_errors.is_ours(error, files):
                raise
            if self._job["tracebacks"] and not quiet:
                traceback.print_exc()
            return {"status": "raised", "error": adapter_errors.one_line(error)}

    def _describe(self, outcome: object) -> Message:
        match outcome:
            case Finished(state=None):
                return {"status": "finished"}
            case Finished(state=Mapping() as state):
                return {"status": "finished", "state": self._run.shown(state)}
            case Parked(questions=questions) if questions:
                return {"status": "parked", "questions": [self._asked(q) for q in questions]}
            case Failed(reason=reason):
                return {"status": "failed", "error": str(reason)[: adapter_errors.MAX_TEXT]}
            case None if self._messaging:
                return {"status": "delivered"}
        raise AdapterMistake(
            f"{type(self._adapter).__name__}.{self._job['method']} returned {outcome!r:.100}. "
            "Return Finished(a mapping of the state), Parked(one or more Asked) or Failed(reason)."
        )

    def _asked(self, asked: Asked) -> Message:
        try:
            self._run.workflow.askers[Prompt.parse(asked.prompt).question]
        except (AttributeError, KeyError, ValueError):
            raise AdapterMistake(
                f"Parked holds {asked!r:.100}. Give it Asked(the text of run.prompt())."
            ) from None
        return {"prompt": asked.prompt, "address": asked.address}

    def _ask(self, kind: str, /, **fields: Any) -> Message:
        # The framework's background tasks must go on while the controller makes up its mind.
        if self._runner:
            return self._runner.run(self._channel.aask(kind, **fields))
        return self._channel.ask(kind, **fields)

    def _loop(self) -> asyncio.Runner:
        self._runner = self._runner or asyncio.Runner()
        return self._runner

    def _await(self, result: Any) -> Any:
        return self._loop().run(_awaited(result)) if inspect.isawaitable(result) else result


async def _awaited(result: Awaitable[Any]) -> Any:
    return await result


def _gist(report: Message) -> tuple[str, list[str]]:
    return report.get("status", ""), sorted(q["prompt"] for q in report.get("questions", ()))
