"""Starts the workers of a JavaScript adapter. Node cannot fork, so each is started ahead."""

import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from resume_conformance.adapters.target import Target
from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.launcher import Launcher, Templates
from resume_conformance.harness.processes.node import find_node, installed_version, npm_parts
from resume_conformance.harness.processes.output import Echo
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker.messages import AdapterJob, Message, NodeJob, Ready
from resume_conformance.scenarios.graph.layout import layout
from resume_conformance.scenarios.graph.workflow import Workflow

_BECOME_NODE = "resume_conformance.harness.worker.node.launch:become_node"
# Most trials use two workers, one soon after the other.
SPARES = 2


class NodeLauncher(Launcher):
    """Its template imports nothing. It is only the parent that kills and reaps the workers."""

    def __init__(
        self, templates: Templates, project: Path, target: Target, deadline: float
    ) -> None:
        super().__init__(templates, sys.executable, target, False, deadline)
        self._project = project.absolute()
        self._spares: deque[_Spare] = deque()

    async def warm_up(self) -> None:
        if lack := find_node().lack:
            raise TrialError(f"{lack}.")
        if not self.running:
            self.close()
            self._template = self._templates.get(self._python, self.target)
            await self._template.load([], (), (), self.startup_limit)

    async def versions(self, requirements: Sequence[str]) -> dict[str, str]:
        names = (npm_parts(requirement)[0] for requirement in requirements)
        found = {name: v for name in names if (v := installed_version(self._project, name))}
        return found | {"node": find_node().version}

    def sample(self, child: Child) -> None:
        """Only a fork gains from that."""

    def close(self) -> None:
        while self._spares:
            self._spares.pop().child.stop()

    def _start(
        self,
        template: Template,
        job: AdapterJob,
        on_message: Callable[[Message], None],
        on_end: Callable[[Exception | None], None],
        echo: Echo | None,
        env: Mapping[str, str] | None,
    ) -> Child:
        """`env` is left out: it only varies Python's hash seed."""
        if run := job.run:
            workflow = Workflow.from_data(run.workflow)
            job.run = replace(run, layout=layout(workflow, run.extra_field))
        cache = {"NODE_COMPILE_CACHE": str(self.home / "compile-cache")}
        node = NodeJob(
            _BECOME_NODE, str(self._project), (), find_node().program, self._adapter_file(), cache
        )
        self._spares = deque(spare for spare in self._spares if not spare.child.gone)
        while len(self._spares) <= SPARES:
            self._spares.append(_Spare(template, node, self.echo))
        return self._spares.popleft().take(job, on_message, on_end, echo)

    def _adapter_file(self) -> str:
        factory = self.target.factory
        for folder in (*self.target.search_path, "."):
            if (file := Path(folder, factory)).is_file():
                return str(file.resolve())
        raise TrialError(
            f"the adapter's file {factory} was not found. Correct its path in the Target, "
            "or add its folder to `search_path`."
        )


class _Spare:
    """A worker that loads its adapter while the controller is busy with others."""

    def __init__(self, template: Template, node: NodeJob, echo: Echo | None) -> None:
        self._ready = False
        self._job: AdapterJob | None = None
        self._on_message: Callable[[Message], None] = lambda message: None
        self._on_end: Callable[[Exception | None], None] = lambda problem: None
        self._echo: Echo = echo or (lambda line: None)
        self.child = Child(
            template,
            node,
            self._receive,
            lambda problem: self._on_end(problem),
            echo=(lambda line: self._echo(line)) if echo else None,
        )

    def take(
        self,
        job: AdapterJob,
        on_message: Callable[[Message], None],
        on_end: Callable[[Exception | None], None],
        echo: Echo | None,
    ) -> Child:
        self._job, self._on_message, self._on_end = job, on_message, on_end
        self._echo = echo or self._echo
        self._send_job()
        return self.child

    def _receive(self, message: Message) -> None:
        if isinstance(message, Ready):
            self._ready = True
            self._send_job()
        else:
            self._on_message(message)

    def _send_job(self) -> None:
        # Any sooner, and the fork that has yet to become Node might read it.
        if self._ready and self._job:
            self.child.send(self._job)
