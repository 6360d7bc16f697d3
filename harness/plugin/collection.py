"""Makes each trial a pytest item, with the node id `resume-conformance::TARGET::SCENARIO`."""

import signal
from collections.abc import Generator, Iterator, Sequence
from threading import current_thread, main_thread
from typing import Any

import pytest

from resume_conformance.adapters.target import Target
from resume_conformance.harness.planning.plan import Plan
from resume_conformance.harness.planning.selection import matching, select_scenarios
from resume_conformance.harness.plugin.items import ROOT, Runner, TrialItem
from resume_conformance.harness.plugin.vanished import VanishedItem, vanished_trials
from resume_conformance.reports.baseline import Baseline
from resume_conformance.scenarios.scenario import Scenario


def is_ours(node_id: str) -> bool:
    return node_id.startswith(f"{ROOT}::")


def node_targets(arguments: Sequence[str]) -> list[str]:
    return [argument.split("::")[1] for argument in arguments if is_ours(argument)]


class _Group(pytest.Collector):
    def __init__(self, *, members: "_Members", **arguments: Any) -> None:
        super().__init__(**arguments)
        self._members = members

    def collect(self) -> Iterator[pytest.Item | pytest.Collector]:
        runner, trials = self._members
        for target, scenarios in trials:
            if self.nodeid == ROOT:
                members = (runner, [(target, scenarios)])
                yield _Group.from_parent(self, name=target.id, members=members)
                continue
            for scenario in scenarios:
                yield TrialItem.from_parent(
                    self, name=scenario.id, runner=runner, target=target, scenario=scenario
                )


_Members = tuple[Runner, list[tuple[Target, list[Scenario]]]]


class Collection:
    """Other tests run beside the trials only if their paths are given."""

    def __init__(self, config: pytest.Config, plan: Plan, baseline: Baseline | None) -> None:
        self._runner = Runner(config, plan, baseline)
        nodes = [argument.split("::")[1:] for argument in config.args if is_ours(argument)]
        self._trials = [
            (target, [scenario for scenario in scenarios if scenario.kind == target.kind])
            for target, scenarios in _trials(plan, nodes)
        ]
        planned = {(t.id.casefold(), s.id.casefold()) for t, some in self._trials for s in some}
        self.vanished = vanished_trials(plan, baseline, planned, nodes) if baseline else []

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> None:
        config = session.config
        named = config.args_source is pytest.Config.ArgsSource.ARGS
        config.args = [argument for argument in config.args if named and not is_ours(argument)]

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self, collector: pytest.Collector
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        report = yield
        if isinstance(collector, pytest.Session):
            members = (self._runner, self._trials)
            root = _Group.from_parent(collector, name=ROOT, nodeid=ROOT, members=members)
            report.result.append(root)
            report.result += (
                VanishedItem.from_parent(root, name=trial.scenario, trial=trial)
                for trial in self.vanished
            )
        return report

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if isinstance(item, TrialItem) and call.when == "call" and item.payload:
            # xdist carries a report's attributes to its controller.
            report.resume_conformance, item.payload = item.payload, ""  # type: ignore[attr-defined]
        return report

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if hasattr(session.config, "workerinput") and current_thread() is main_thread():
            # This worker is ending anyway, and Ctrl-C would only break its clean-up off.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
        self._runner.close()


def _trials(plan: Plan, nodes: list[list[str]]) -> list[tuple[Target, list[Scenario]]]:
    if not nodes:
        return [(target, plan.scenarios) for target in plan.targets]
    wanted: dict[str, dict[str, Scenario]] = {}
    for target, *scenario in nodes:
        scenarios = select_scenarios(scenario, plan.config.thorough) if scenario else plan.scenarios
        for id_ in matching(target, [t.id for t in plan.targets], "selected target"):
            wanted.setdefault(id_, {}).update({s.id: s for s in scenarios})
    return [(t, list(wanted[t.id].values())) for t in plan.targets if t.id in wanted]
