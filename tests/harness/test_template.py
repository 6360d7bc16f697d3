"""A template makes workers faster, and must change nothing else."""

import os
import signal
import sys
import time

import pytest
from support import trial_of

from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.processes.idle import is_dead
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.harness.worker.memory import SAMPLED_WORKERS
from resume_conformance.harness.worker.process_tree import children_of, family_of

KILL = "linear/kill-during-call"


def what_happened(trial):
    codes = [finding.code for finding in trial.findings]
    return trial.verdicts, codes, trial.entries, trial.requests, trial.effects


# An in-memory store is where state that a template carried would show.
@pytest.mark.parametrize("name", ["langgraph/memory", "agent-framework/file"])
def test_a_much_used_template_gives_what_fresh_interpreters_give(tmp_path, name):
    target, sample = discover(tmp_path).targets[name], [KILL, "approval/reply"]
    with TrialRunner(Settings()) as used, TrialRunner(Settings(spawn=True)) as fresh:
        assert target.warm_up
        for _ in range(SAMPLED_WORKERS):
            trial_of(used, target, "linear/clean")
        for scenario in sample:
            forked, spawned = (trial_of(runner, target, scenario) for runner in (used, fresh))
            assert what_happened(forked) == what_happened(spawned)
            assert "error" not in forked.verdicts.values()
        # A thread that the warm-up left would have made these workers fresh too.
        assert not any("fresh interpreters" in note for note in used.row(target).notes)


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_the_spare_worker_may_die_and_is_never_left_behind(tmp_path):
    target, others = discover(tmp_path).targets["reference/sqlite"], set(family_of(os.getpid()))
    with TrialRunner(Settings()) as runner:
        expected = what_happened(trial_of(runner, target, KILL))
        (template,) = set(children_of(os.getpid())) - others
        (spare,) = children_of(template)
        os.kill(spare, signal.SIGKILL)
        while not is_dead(spare):
            time.sleep(0.001)
        assert what_happened(trial_of(runner, target, KILL)) == expected
        (spare,) = children_of(template)
    assert is_dead(spare)
