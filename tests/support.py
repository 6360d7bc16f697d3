"""What the tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from resume_conformance.harness.explore.saved import load_scenario
from resume_conformance.harness.planning.environments import installed_here
from resume_conformance.harness.planning.selection import what_it_lacks
from resume_conformance.scenarios.catalog import SCENARIOS

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "resume_conformance.harness.cli.main"]


def command(*arguments, cwd, env=None, timeout=600):
    """Run `resume-conformance` as a user would. `output` is both streams, on one line."""
    return _run([*COMMAND, *map(str, arguments)], cwd, env, timeout)


def pytest_run(*arguments, cwd, env=None, timeout=600):
    return _run([sys.executable, "-m", "pytest", *map(str, arguments)], cwd, env, timeout)


def _run(words, cwd, env, timeout):
    env = os.environ | (env or {})
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=timeout)
    done.output = " ".join((done.stdout + done.stderr).split())
    return done


def results_in(folder):
    """The results.json that a run in this folder wrote."""
    return json.loads((Path(folder) / "resume-report" / "results.json").read_text())


def trial_of(runner, target, example):
    """Run a cause's example. A target whose framework or server is absent skips the test."""
    if lack := what_it_lacks(target, installed_here):
        pytest.skip(lack)
    return runner.run(target, SCENARIOS.get(example) or load_scenario(ROOT / example))


def verdicts_in(folder):
    return {(t["target"], t["scenario"]): t["verdicts"] for t in results_in(folder)["trials"]}


def marks_for(name):
    """Marks for the test of a cause or script that only constraints-newest.txt can show."""
    newest = ("openai-agents-", "pydantic-ai-", "llama-index-agent-memory-", "llama-index-memory-")
    if not name.replace("_", "-").startswith(newest):
        return []
    held_back = not installed_here("openai-agents")
    return [
        pytest.mark.newest,
        pytest.mark.skipif(held_back, reason="needs constraints-newest.txt"),
    ]
