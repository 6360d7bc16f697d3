"""Runs one trial as a pytest item, and gives its verdicts the meaning that the gate asks for."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import pytest
from msgspec.structs import replace

from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning.plan import Plan
from resume_conformance.harness.recording.retries import confirmed
from resume_conformance.reports.baseline import Baseline
from resume_conformance.reports.changes import Change, is_new, trial_changes
from resume_conformance.reports.results import TargetResult, Trial, worst
from resume_conformance.reports.text import printable
from resume_conformance.scenarios.scenario import Scenario

if TYPE_CHECKING:
    from resume_conformance.harness.trials.runner import TrialRunner

ROOT = "resume-conformance"


class Payload(msgspec.Struct):
    """What travels on a test report. `log` is what -v has to show from an xdist worker."""

    trial: Trial
    row: TargetResult
    log: list[str]


class Runner:
    """The trial_runner of one pytest process, made when its first trial runs."""

    def __init__(self, config: pytest.Config, plan: Plan, baseline: Baseline | None) -> None:
        self.plan, self.baseline, self._config = plan, baseline, config
        self._trial_runner: TrialRunner | None = None
        self._log: list[str] = []

    def run(self, target: Target, scenario: Scenario) -> Payload:
        # Imported late, since xdist's controller runs no trial.
        from resume_conformance.harness.trials.runner import TrialRunner

        verbose = self._config.get_verbosity() > 0
        self._trial_runner = self._trial_runner or TrialRunner(
            self.plan.settings(self._echo if verbose else None)
        )
        self._log = []
        runner, catalog = self._trial_runner, self.plan.first_catalog(target.id, scenario.id)

        def run() -> Trial:
            return replace(runner.run(target, scenario), catalog=catalog)

        trial = confirmed(run, self.baseline) if self.baseline else run()
        rerun = self.plan.command(["run"], target.id, "--scenario", scenario.id)
        return Payload(replace(trial, rerun=rerun), self._trial_runner.row(target), self._log)

    def regressions(self, trial: Trial) -> list[Change]:
        changes = trial_changes(self.baseline, trial) if self.baseline else []
        return [change for change in changes if change.fails_gate()]

    def close(self) -> None:
        if trial_runner := self._trial_runner:
            self._trial_runner = None
            trial_runner.close()

    def _echo(self, line: str) -> None:
        plugins = self._config.pluginmanager
        terminal, capture = map(plugins.get_plugin, ("terminalreporter", "capturemanager"))
        if hasattr(self._config, "workerinput") or not terminal or not capture:
            self._log.append(line)
            return
        with capture.global_and_fixture_disabled():
            terminal.write_line(line)
            terminal.flush()


class TrialItem(pytest.Item):
    def __init__(self, *, runner: Runner, target: Target, scenario: Scenario, **more: Any) -> None:
        super().__init__(**more)
        self._runner, self._target, self._scenario = runner, target, scenario
        self.payload = ""
        self.extra_keyword_matches.update(scenario.judges)

    def runtest(self) -> None:
        payload = self._runner.run(self._target, self._scenario)
        self.payload = json.dumps(msgspec.to_builtins(payload))
        trial = payload.trial
        verdict = worst(trial.verdicts.values())
        found = [f"{finding.property}: {finding.message}" for finding in trial.findings]
        why = printable("; ".join(found or dict.fromkeys(trial.reasons.values())))
        if regressions := self._runner.regressions(trial):
            why = f"worse than the baseline ({', '.join(map(str, regressions))}): {why}"
        excused = verdict == "error" and is_new(self._runner.baseline, trial)
        if (
            regressions
            or (verdict == "error" and not excused)
            or (found and self._runner.plan.config.strict)
        ):
            pytest.fail(f"{why}\n{printable(trial.rerun)}", pytrace=False)
        if verdict == "fail":
            pytest.xfail(why)
        if verdict != "pass":
            pytest.skip(f"{verdict}: {why}")

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        if isinstance(excinfo.value, pytest.fail.Exception):
            return str(excinfo.value)
        return super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.config.rootpath / ROOT, 0, f"{self._target.id} {self._scenario.id}"
