"""Time per trial with forked workers, against fresh interpreters. Arguments name targets."""

import sys
from statistics import median

from common import seconds, target

from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.scenarios.catalog import SCENARIOS

KILLED = {"graph": SCENARIOS["linear/kill-during-call"], "agent": SCENARIOS["agent/kill-in-tool"]}
TARGETS = ("langgraph/sync", "crewai/persist", "crewai/checkpoint-json")
AGENTS = (
    *("langchain/agent", "google-adk/sqlite", "strands/per-message", "llama-index/agent"),
    *("crewai/agent", "autogen/agent"),
)


def per_trial(target_id: str, spawn: bool, count: int) -> float:
    chosen = target(target_id)
    scenario = KILLED[chosen.kind]
    with TrialRunner(Settings(spawn=spawn)) as runner:
        # This imports the framework, which also leaves its bytecode compiled.
        if runner.run(chosen, scenario).verdicts["LV"] in ("unsupported", "error"):
            sys.exit(f"{target_id} cannot run {scenario.id}, so there is nothing to time.")
        return median(seconds(lambda: runner.run(chosen, scenario)) for _ in range(count))


for name in sys.argv[1:] or (*TARGETS, *AGENTS):
    forked, fresh = per_trial(name, False, 21), per_trial(name, True, 3)
    print(
        f"{name}: fork {forked * 1000:.0f} ms, spawn {fresh * 1000:.0f} ms, {fresh / forked:.1f}x"
    )
