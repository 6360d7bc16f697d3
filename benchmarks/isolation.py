"""Time per trial with forked workers, against fresh interpreters."""

from statistics import median

from common import seconds, target

from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.scenarios.catalog import SCENARIOS

SCENARIO = SCENARIOS["linear/kill-during-call"]


def per_trial(target_id: str, spawn: bool, count: int) -> float:
    chosen = target(target_id)
    with TrialRunner(Settings(spawn=spawn)) as runner:
        # This imports the framework, which also leaves its bytecode compiled.
        runner.lacks(chosen)
        return median(seconds(lambda: runner.run(chosen, SCENARIO)) for _ in range(count))


for name in ("langgraph/sync", "crewai/persist", "crewai/checkpoint-json"):
    forked, fresh = per_trial(name, False, 21), per_trial(name, True, 3)
    print(
        f"{name}: fork {forked * 1000:.0f} ms, spawn {fresh * 1000:.0f} ms, {fresh / forked:.1f}x"
    )
