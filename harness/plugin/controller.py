"""pytest's controller: gathers the trials, writes the report, and applies the gate."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import pytest

from resume_conformance.harness.checkers.judge import judged_properties
from resume_conformance.harness.planning.plan import Plan
from resume_conformance.harness.plugin.collection import is_ours
from resume_conformance.harness.plugin.items import Payload
from resume_conformance.harness.plugin.progress import progress_for
from resume_conformance.harness.plugin.vanished import VanishedTrial
from resume_conformance.harness.recording.publish import results_of
from resume_conformance.reports import against, compare, terminal
from resume_conformance.reports.baseline import Baseline, update_baseline
from resume_conformance.reports.changes import is_new
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.output import write_reports
from resume_conformance.reports.results import Results, TargetResult, Trial
from resume_conformance.reports.text import printable
from resume_conformance.reports.unsupported import unsupported_reasons
from resume_conformance.reports.workarounds import with_workaround_notes
from resume_conformance.scenarios.catalog import SCENARIOS

GATE_FAILED, UNUSABLE, TRIAL_ERROR = 1, 2, 3


class Controller:
    def __init__(
        self,
        config: pytest.Config,
        plan: Plan,
        baseline: Baseline | None,
        vanished: Sequence[VanishedTrial],
        workerinput: dict[str, bytes],
    ) -> None:
        self._config, self._plan, self._baseline = config, plan, baseline
        self._workerinput = workerinput
        self._out = Path(plan.config.out).absolute()
        self._trials: dict[str, Trial | None] = {}
        self._vanished = {trial.node_id: (trial.target, trial.scenario) for trial in vanished}
        self._missed: set[tuple[str, str]] = set()
        self._rows: dict[str, TargetResult] = {}
        self._narrowed = any(map(is_ours, config.args))
        self._results: Results | None = None
        self._opening = ""
        self._closing: list[str] = []

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        node.workerinput |= self._workerinput

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_make_scheduler(self, config: pytest.Config, log: Any) -> Any:
        from resume_conformance.harness.plugin.scheduling import ByFramework

        balanced = config.getoption("dist") in ("load", "worksteal")
        return ByFramework(config, log) if balanced else None

    @pytest.hookimpl(optionalhook=True)
    def pytest_xdist_node_collection_finished(self, ids: Sequence[str]) -> None:
        self._expect(ids)

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        self._expect([item.nodeid for item in session.items])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if data := vars(report).pop("resume_conformance", None):
            payload = msgspec.convert(json.loads(data), Payload)
            self._trials[report.nodeid] = payload.trial
            self._rows[payload.row.id] = payload.row
            if reporter := self._config.pluginmanager.get_plugin("terminalreporter"):
                for line in payload.log:
                    reporter.write_line(line)
        elif report.failed and report.nodeid in self._trials and not self._trials[report.nodeid]:
            self._trials[report.nodeid] = self._lost_trial(report)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._trials and not self._missed:
            return
        trials = [trial for trial in self._trials.values() if trial]
        ids = dict.fromkeys(trial.target for trial in trials)
        results = results_of(
            (self._rows.get(id_, TargetResult(id_)) for id_ in ids),
            trials,
            complete=len(trials) == len(self._trials),
            notes=self._plan.notes,
        )
        self._results = results = with_workaround_notes(results)
        errors = any(
            "error" in t.verdicts.values() and not is_new(self._baseline, t) for t in trials
        )
        try:
            write_reports(results, self._out)
            self._closing.append(f"The report is in {Path(self._plan.config.out) / 'index.html'}")
            status = GATE_FAILED if self._gate_fails(results, errors) else 0
        except InputError as error:
            self._closing.append(str(error))
            status = UNUSABLE
        if session.exitstatus != pytest.ExitCode.INTERRUPTED or session.shouldstop:
            others = GATE_FAILED if session.testsfailed or not results.complete else 0
            session.exitstatus = TRIAL_ERROR if errors else status or others

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._results:
            writer = self._config.get_terminal_writer()
            width = max(writer.fullwidth, 100) if not terminalreporter.isatty else writer.fullwidth
            terminalreporter.write_line("")
            if self._opening:
                terminalreporter.write_line(self._opening)
            text = terminal.summary(
                self._results,
                width=width,
                color=writer.hasmarkup,
                folder=self._plan.config.out,
                with_findings=not self._opening,  # The opening has told each of them.
            )
            terminalreporter.write(text)
            unsupported = unsupported_reasons(self._results, self._in_focus())
            for text in filter(None, [unsupported, *reversed(self._closing)]):
                terminalreporter.write_line("")
                for line in text.splitlines():
                    terminalreporter.write_line(printable(line))

    def _in_focus(self) -> list[str]:
        """The user's own targets, or the only one."""
        ids = [target.id for target in self._plan.targets]
        built_in = self._plan.first_catalogs.keys() - {"langgraph/custom"}
        return [id_ for id_ in ids if len(ids) == 1 or id_ not in built_in]

    def _expect(self, node_ids: Sequence[str]) -> None:
        if not self._trials:
            self._missed = {self._vanished[id_] for id_ in node_ids if id_ in self._vanished}
            self._trials = {
                id_: None for id_ in node_ids if is_ours(id_) and id_ not in self._vanished
            }
            planned = [
                s for t in self._plan.targets for s in self._plan.scenarios if s.kind == t.kind
            ]
            self._narrowed |= len(self._trials) < len(planned)
            if progress := progress_for(self._config, len(self._trials)):
                self._config.pluginmanager.register(progress)

    def _lost_trial(self, report: pytest.TestReport) -> Trial:
        _, target, scenario = report.nodeid.split("::")
        properties = judged_properties(SCENARIOS[scenario])
        cause = (report.longreprtext.strip().splitlines() or ["no cause is known"])[-1]
        return Trial(
            target,
            scenario,
            dict.fromkeys(properties, "error"),
            reasons=dict.fromkeys(properties, f"pytest got no result for the trial: {cause}"),
            rerun=self._plan.command(["run"], target, "--scenario", scenario),
        )

    def _selected(self, target: str, scenario: str) -> bool:
        """With -k or node ids, an update drops no entry."""
        return not self._narrowed and self._plan.covers(target, scenario)

    def _gate_fails(self, results: Results, errors: bool) -> bool:
        options = self._plan.config
        if options.update_baseline:
            if errors or not results.complete:
                self._closing.append(
                    "The baseline is unchanged: the run is incomplete or has errors."
                )
                return True
            update_baseline(Path(options.baseline), results, self._selected)
            self._closing.append(f"The baseline is written to {options.baseline}")
        elif self._baseline:
            comparison = compare.compare(self._baseline, results, lambda *ids: ids in self._missed)
            self._closing.append(compare.describe(comparison))
            return comparison.failed
        elif self._plan.against:
            split = against.split(results, self._plan.against, self._plan.counterparts)
            self._opening = against.findings(split)
            self._closing.append(against.conclusion(split))
            return split.failed
        return False
