"""Starts workers for one target in one interpreter, sharing templates between targets."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from resume_conformance.adapters.target import Target
from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.output import Echo
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker.messages import (
    AdapterJob,
    Message,
    Operation,
    Result,
    RunInfo,
    WarmUp,
)

OPERATIONS = "resume_conformance.harness.worker.adapter.operations"
# A fresh interpreter may take this many deadlines to import a framework.
STARTUP_DEADLINES = 6


class Templates:
    """One template for each interpreter, framework and environment."""

    def __init__(self, echo: Echo | None) -> None:
        self.echo = echo
        self._running: dict[object, Template] = {}

    def get(self, python: str, target: Target) -> Template:
        family = target.factory.partition(":")[0].rpartition(".")[0] or target.factory
        key = (python, family, *sorted(target.env.items()), *target.search_path)
        if (template := self._running.get(key)) and template.alive and not template.threads:
            return template
        if template:
            self._running[object()] = template
        self._running[key] = Template(python, target.env, self.echo)
        return self._running[key]

    def close(self) -> None:
        for template in self._running.values():
            template.close()


class Launcher:
    def __init__(
        self, templates: Templates, python: str, target: Target, fresh: bool, deadline: float
    ) -> None:
        self.target, self.fresh = target, fresh
        self.note = ""
        self.startup_limit = deadline * STARTUP_DEADLINES
        self.echo = templates.echo
        self._templates, self._python = templates, python
        self._template: Template | None = None

    @property
    def running(self) -> bool:
        return self._template is not None and self._template.alive

    @property
    def home(self) -> Path:
        """A temporary folder, which the template removes even if the controller is killed."""
        assert self._template, "warm_up comes first"
        return self._template.home

    async def warm_up(self) -> None:
        """Call before each trial: it replaces a template that has died."""
        if self.running:
            return
        self._template = self._templates.get(self._python, self.target)
        target = self.target
        module = target.factory.partition(":")[0]
        modules, preload = ([], ()) if self.fresh else ([module], target.preload)
        runs = WarmUp(target.factory, dict(target.options)) if modules and target.warm_up else None
        await self._template.load(modules, preload, target.search_path, self.startup_limit, runs)
        if self._template.threads and not self.fresh:
            # A fork would copy whatever locks that thread holds, and not the thread.
            self.fresh = True
            self.note = (
                f"Importing its adapter starts the thread {self._template.threads[0]!r}, "
                "so its workers are fresh interpreters, which is slower."
            )

    def launch(
        self,
        entry: str,
        operation: Operation,
        run: RunInfo | None,
        on_message: Callable[[Message], None],
        on_end: Callable[[Exception | None], None],
        *,
        folder: str = ".",
        env: Mapping[str, str] | None = None,
    ) -> Child:
        """With `env`, the worker is a fresh interpreter that has those variables."""
        assert self._template, "warm_up comes first"
        target, echo = self.target, self.echo
        name = (run and run.process) or entry
        job = AdapterJob(
            f"{OPERATIONS}:{entry}",
            run.scratch if run else folder,
            target.search_path,
            target.factory,
            dict(target.options),
            echo is not None,
            operation,
            run,
        )
        named: Echo | None = (lambda line: echo(f"{name} | {line}")) if echo else None
        return self._start(self._template, job, on_message, on_end, named, env)

    def _start(
        self,
        template: Template,
        job: AdapterJob,
        on_message: Callable[[Message], None],
        on_end: Callable[[Exception | None], None],
        echo: Echo | None,
        env: Mapping[str, str] | None,
    ) -> Child:
        fresh = self.fresh or bool(env)
        return Child(template, job, on_message, on_end, echo=echo, fresh=fresh, env=env)

    async def versions(self, requirements: Sequence[str]) -> dict[str, str]:
        return dict(await self.result_of("versions", Operation("versions", requirements)))

    def close(self) -> None:
        """End the workers that it has started ahead."""

    def sample(self, child: Child) -> None:
        if self._template and not self.fresh:
            self._template.sample(child.pid)

    async def result_of(self, entry: str, operation: Operation, run: RunInfo | None = None) -> Any:
        """Run a job that has one result."""
        child, message = await self.until_result(entry, operation, run)
        child.stop()
        return message.value

    async def until_result(
        self, entry: str, operation: Operation, run: RunInfo | None = None, folder: str = "."
    ) -> tuple[Child, Result]:
        """Run a job as far as its result, and leave its worker running."""
        result: asyncio.Future[Any] = asyncio.get_running_loop().create_future()

        def on_end(problem: Exception | None) -> None:
            if not result.done():
                result.set_exception(problem or child.unreported_end())

        child = self.launch(entry, operation, run, result.set_result, on_end, folder=folder)
        try:
            return child, await asyncio.wait_for(result, self.startup_limit)
        except BaseException as error:
            child.stop()
            if isinstance(error, TimeoutError):
                raise TrialError(f"the adapter hung in {operation.method}.") from None
            raise
