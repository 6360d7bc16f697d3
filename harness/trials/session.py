"""One target, set up to run scenarios: its workers' launcher, its server and its abilities."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from resume_conformance.adapters.target import Target
from resume_conformance.harness.checkers.judge import needs_unharmed_run
from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.launcher import Launcher, Templates
from resume_conformance.harness.processes.node_launcher import NodeLauncher
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.trials.abilities import all_lacks
from resume_conformance.harness.trials.agent_driver import AgentDriver
from resume_conformance.harness.trials.driver import Driver
from resume_conformance.harness.trials.ledger import Ledger
from resume_conformance.harness.trials.pool import RunSettings, WorkerPool
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.harness.worker.messages import Description, Operation, Result
from resume_conformance.reports.history import Disturbed, Event, Planned
from resume_conformance.scenarios.abilities import Ability
from resume_conformance.scenarios.faults import WRITE_KILLS
from resume_conformance.scenarios.scenario import Scenario


def _launchers(target: Target, settings: Settings, templates: Templates) -> list[Launcher]:
    """The usual one, and the one from before an upgrade, if there is one."""
    if target.on_node:
        projects = filter(None, (settings.project, settings.old_project))
        return [NodeLauncher(templates, each, target, settings.deadline) for each in projects]
    pythons = filter(None, (settings.python, settings.old_python))
    return [
        Launcher(templates, each, target, settings.spawn, settings.deadline) for each in pythons
    ]


class TargetSession:
    def __init__(self, target: Target, settings: Settings, templates: Templates) -> None:
        self.versions: dict[str, str] = {}
        self.lacks: Mapping[Ability, str] = {}
        self.redact = Redactor(target.env)
        self._target, self._settings = target, settings
        self._launchers = _launchers(target, settings, templates)
        self._server: tuple[Child, Result, Path] | None = None

    @property
    def notes(self) -> list[str]:
        return [launcher.note for launcher in self._launchers if launcher.note]

    async def set_up(self) -> None:
        launcher, *old = self._launchers
        requirements = [*self._target.requires, *self._target.also_report]
        try:
            await self._warm_up()
        finally:
            # Also for a target that fails to import, whose version may be the reason.
            if launcher.running:
                self.versions = await launcher.versions(requirements)
        for earlier in old:
            before = await earlier.versions(requirements)
            changed = {name: v for name, v in before.items() if v != self.versions.get(name)}
            self.versions |= {f"{name} (before)": version for name, version in changed.items()}
        described = Description(**await launcher.result_of("describe", Operation("describe")))
        self.lacks = lacks = all_lacks(described)
        self._adapter = replace(described, lacks=lacks)
        if self._adapter.kind != self._target.kind:
            raise TrialError(
                f'its adapter is of another kind. Give its Target kind="{self._adapter.kind}".'
            )

    async def history_of(self, scenario: Scenario, recorder: Recorder) -> Sequence[Event]:
        """One try of a scenario: its runs, and an unharmed one if the verdict depends on it."""
        sweep = next((f for f in scenario.faults if f.kind in WRITE_KILLS and not f.count), None)
        if sweep is None:
            await self._run(scenario, "main", recorder)
            if needs_unharmed_run(scenario, recorder.history()):
                await self._run(scenario.unharmed(), "twin", recorder)
            return recorder.history()
        for number in count(1):
            faults = tuple(replace(f, count=number) if f is sweep else f for f in scenario.faults)
            earlier = len(recorder.events)
            await self._run(replace(scenario, faults=faults), "main", recorder)
            if not any(
                isinstance(e, Disturbed) and e.kind == sweep.kind for e in recorder.events[earlier:]
            ):
                break
        return recorder.history()[: earlier or None]

    async def close(self) -> None:
        await self._stop_server()
        for launcher in self._launchers:
            launcher.close()

    async def _stop_server(self) -> None:
        if self._server:
            (child, result, folder), self._server = self._server, None
            child.answer(result)
            await child.exit(self._settings.deadline)
            child.stop()
            shutil.rmtree(folder, ignore_errors=True)

    async def _warm_up(self) -> None:
        for launcher in self._launchers:
            await launcher.warm_up()

    async def _served(self) -> Mapping[str, Any]:
        if not self._adapter.serves:
            return {}
        if not self._server or self._server[0].gone:
            await self._stop_server()
            # Outside the worker's home, so that a server may run as another user.
            folder = Path(tempfile.mkdtemp(prefix="resume-server-"))
            try:
                started = await self._launchers[0].until_result(
                    "serve", Operation("serve"), folder=str(folder)
                )
            except BaseException:
                shutil.rmtree(folder, ignore_errors=True)
                raise
            self._server = (*started, folder)
        settings: Mapping[str, Any] = self._server[1].value
        return settings

    async def _run(self, scenario: Scenario, role: str, recorder: Recorder) -> None:
        await self._warm_up()
        launcher, *old = self._launchers
        settings = self._settings
        run_settings = RunSettings(
            launcher,
            old[0] if old else None,
            await self._served(),
            self.redact,
            self._adapter,
            deadline=settings.deadline + self._adapter.recovery_delay,
            vary_hash_seeds=settings.thorough,
        )
        name = f"{self._target.id}-{scenario.id}-".replace("/", "-") if settings.keep else "run-"
        folder = Path(tempfile.mkdtemp(prefix=name, dir=settings.keep or launcher.home))
        title = "the same run, unharmed" if role == "twin" else scenario.summary
        recorder.add(Planned(text=title, role=role, scenario=scenario.to_data()))
        try:
            async with WorkerPool(
                run_settings, scenario.workflow, folder, Ledger(recorder)
            ) as pool:
                await (AgentDriver if scenario.kind == "agent" else Driver)(pool, scenario).drive()
        finally:
            if not settings.keep:
                shutil.rmtree(folder, ignore_errors=True)
