"""The way in: runs trials one after another, and owns the templates."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from types import TracebackType
from typing import Self

from msgspec.structs import replace

from resume_conformance.adapters.api import Unsupported
from resume_conformance.adapters.target import Target
from resume_conformance.harness.checkers.clean import wrong_clean_run
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.idle import CAN_SEE_THREADS
from resume_conformance.harness.processes.launcher import Templates
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.recording.retries import CLEAN_TRIES, another_try, combined
from resume_conformance.harness.trials.abilities import is_ours
from resume_conformance.harness.trials.causes import causes_of
from resume_conformance.harness.trials.session import TargetSession
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.harness.trials.too_old import too_old
from resume_conformance.harness.trials.verdicts import judged, suspecting, unjudged
from resume_conformance.reports.results import TargetResult, Trial
from resume_conformance.scenarios.abilities import Ability
from resume_conformance.scenarios.catalog import CLEAN_OF
from resume_conformance.scenarios.needs import needs
from resume_conformance.scenarios.scenario import Scenario

_NO_PROC = "Without /proc, a worker counts as settled after a quiet period, which is less exact."


class TrialRunner:
    """Use it as a context manager, or call `close`."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._runner = asyncio.Runner()
        self._templates = Templates(settings.echo)
        self._sessions: dict[str, TargetSession] = {}
        self._unusable: dict[str, TrialError | Unsupported] = {}
        self._clean_tries: dict[str, list[Trial]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        self.close()

    def run(self, target: Target, scenario: Scenario) -> Trial:
        """One trial, with its unharmed runs and repeats. Its `rerun` is left for the caller."""
        trial = self._runner.run(self._trial(target, scenario))
        errors = [name for name, verdict in trial.verdicts.items() if verdict == "error"]
        if errors and (reason := too_old(target.requires, self._sessions[target.id].versions)):
            return replace(trial, reasons=trial.reasons | dict.fromkeys(errors, reason))
        return trial

    def lacks(self, target: Target) -> Mapping[Ability, str]:
        """Raises TrialError or Unsupported if the target cannot be used at all."""
        return self._runner.run(self._session(target)).lacks

    def row(self, target: Target) -> TargetResult:
        """What is known of a target that has been run. Its matrix is left for the caller."""
        session = self._sessions[target.id]
        return TargetResult(
            target.id,
            versions=session.versions,
            summary=target.summary,
            calls=dict(target.calls),
            settings=dict(target.options),
            causes=causes_of(target),
            user_must=tuple(target.user_must),
            workaround_for=target.workaround_for,
            notes=(*session.notes, *([] if CAN_SEE_THREADS else [_NO_PROC])),
        )

    def close(self) -> None:
        try:
            self._runner.run(self._close())
        finally:
            self._templates.close()
            self._runner.close()

    async def _close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    async def _trial(self, target: Target, scenario: Scenario) -> Trial:
        began = time.monotonic()
        try:
            session = await self._session(target)
            if scenario.kind != target.kind:
                raise Unsupported(f"it runs only {target.kind} scenarios")
            if reasons := [session.lacks[a] for a in needs(scenario) if a in session.lacks]:
                raise Unsupported(min(reasons, key=is_ours))
        except (TrialError, Unsupported) as problem:
            return unjudged(target, scenario, problem, self._sessions[target.id].redact)
        tries = self._clean_tries.pop(target.id, []) if scenario == CLEAN_OF[target.kind] else []
        began = time.monotonic() - sum(earlier.seconds for earlier in tries)
        while another_try(tries, self._settings.repeat):
            tries.append(await self._try(session, target, scenario))
        return replace(combined(tries), seconds=round(time.monotonic() - began, 4))

    async def _try(self, session: TargetSession, target: Target, scenario: Scenario) -> Trial:
        recorder = Recorder(self._settings.echo)
        began = time.monotonic()
        try:
            trial = judged(target, scenario, await session.history_of(scenario, recorder))
        except (TrialError, Unsupported) as problem:
            trial = unjudged(target, scenario, problem, session.redact, recorder.history())
        except OSError as problem:
            failure = TrialError(f"the harness could not go on: {problem}")
            trial = unjudged(target, scenario, failure, session.redact, recorder.history())
        return replace(trial, seconds=time.monotonic() - began)

    async def _session(self, target: Target) -> TargetSession:
        if target.id not in self._sessions:
            session = self._sessions[target.id] = TargetSession(
                target, self._settings, self._templates
            )
            try:
                await session.set_up()
                self._clean_tries[target.id] = await self._prove(session, target)
            except (TrialError, Unsupported) as problem:
                self._unusable[target.id] = problem
        if target.id in self._unusable:
            raise self._unusable[target.id].with_traceback(None)
        return self._sessions[target.id]

    async def _prove(self, session: TargetSession, target: Target) -> list[Trial]:
        """An adapter is believed only once a run with no fault has gone right."""
        tries: list[Trial] = []
        while another_try(tries, CLEAN_TRIES, until=_hung):
            tries.append(trial := await self._try(session, target, CLEAN_OF[target.kind]))
            _raise_unjudged(trial)
            if not (mistake := wrong_clean_run(trial.history)):
                return tries
        raise TrialError(suspecting(target, mistake))


def _hung(trial: Trial) -> bool:
    return bool(trial.history[-1].detail["status"] == "hung")


def _raise_unjudged(trial: Trial) -> None:
    kinds: Sequence[tuple[str, type[Exception]]] = (
        ("error", TrialError),
        ("unsupported", Unsupported),
    )
    for verdict, kind in kinds:
        if trial.verdicts["LV"] == verdict:
            raise kind(trial.reasons["LV"])
