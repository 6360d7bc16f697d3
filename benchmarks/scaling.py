"""The controller's own CPU time and open files, for ten times the trials and the steps."""

import time
from pathlib import Path

from common import target

from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.graph.workflow import Step, Workflow
from resume_conformance.scenarios.scenario import Scenario

REFERENCE = target("reference/sqlite")


def chain(length: int) -> Scenario:
    steps = (Step("s0"), *(Step(f"s{n}", calls=True) for n in range(1, length)))
    kill = Fault("kill-during-call", f"s{length // 2}")
    return Scenario("benchmark/chain", "", Workflow(steps), (kill,), ("PC", "EO"))


def cost(runner: TrialRunner, scenario: Scenario, trials: int) -> tuple[float, int]:
    began = time.process_time()
    for _ in range(trials):
        assert not runner.run(REFERENCE, scenario).findings
    return time.process_time() - began, len(list(Path("/dev/fd").iterdir()))


with TrialRunner(Settings()) as the_runner:
    cost(the_runner, chain(3), 5)
    for title, small, large in (
        ("30 and 300 trials", (chain(3), 30), (chain(3), 300)),
        ("10 and 100 steps", (chain(10), 15), (chain(100), 15)),
    ):
        (less, files), (more, more_files) = cost(the_runner, *small), cost(the_runner, *large)
        print(
            f"{title}: {less:.2f} s, {more:.2f} s, {more / less:.1f}x; {files}, {more_files} files"
        )
