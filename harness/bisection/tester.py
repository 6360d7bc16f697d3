"""Runs one trial on a release, in an environment as of that release's day."""

import dataclasses
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from resume_conformance.harness.bisection.releases import Release, look_up
from resume_conformance.harness.bisection.search import Skipped, Tested
from resume_conformance.harness.planning.config import Config
from resume_conformance.harness.planning.environments import InstallFailed, packages_in
from resume_conformance.harness.planning.node_projects import packages_of_project
from resume_conformance.harness.planning.plan import make_plan
from resume_conformance.harness.processes.output import Echo
from resume_conformance.harness.recording.retries import BISECT_TRIES, RACY_BISECT_TRIES
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.scenarios.scenario import Scenario


class Tester:
    """`verb` and `arguments` are those of the command that runs the scenario again."""

    def __init__(
        self,
        config: Config,
        scenario: Scenario,
        verb: Sequence[str],
        arguments: Sequence[str],
        show: Callable[[Tested | Skipped], None],
        echo: Echo | None,
    ) -> None:
        self._config, self._scenario, self._verb, self._arguments = (
            config,
            scenario,
            verb,
            arguments,
        )
        self._show, self._echo = show, echo
        self.results: dict[Release, Tested | Skipped] = {}
        self.tries = config.repeat if config.repeat > 1 else BISECT_TRIES

    def test(self, release: Release) -> Tested | Skipped:
        """Once any release has shown a race, every release gets more tries."""
        result = self.results.get(release)
        while result is None or (isinstance(result, Tested) and result.trial.tries < self.tries):
            result = self.results[release] = self._run(release)
            self._show(result)
            if isinstance(result, Tested) and result.trial.intermittent:
                self.tries = max(self.tries, RACY_BISECT_TRIES)
        return result

    def _run(self, release: Release) -> Tested | Skipped:
        pins = (release.pin, *self._config.with_)
        config = replace(self._config, with_=pins, exclude_newer=release.day, repeat=self.tries)
        try:
            plan = make_plan(config, say=lambda line: None)
        except InstallFailed as failure:
            # An index that has gone away must end the search, not skip each release in turn.
            look_up(release)
            return Skipped(release, f"it does not install: {' '.join(failure.said.split())}")
        [target] = plan.targets
        with TrialRunner(plan.settings(self._echo)) as runner:
            trial, row = runner.run(target, self._scenario), runner.row(target)
        verdicts = [v for each in trial.varied or [trial.shown()] for v in each.verdicts.values()]
        if "error" in verdicts or set(verdicts) == {"unsupported"}:
            reason = next(iter(trial.reasons.values()), "a try ended in error")
            return Skipped(release, f"the adapter cannot drive it: {reason}")
        if not trial.intermittent and self.tries < RACY_BISECT_TRIES:
            plan = dataclasses.replace(plan, config=replace(config, repeat=self._config.repeat))
        rerun = plan.command(self._verb, target.id, *self._arguments)
        # The report names each row by its first version.
        versions = {release.name: str(release.version)} | row.versions
        row = replace(row, versions=versions)
        packages = packages_of_project(plan.project) if target.on_node else packages_in(plan.python)
        return Tested(release, replace(trial, rerun=rerun), row, packages)
