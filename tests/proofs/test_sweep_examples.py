"""The examples, and the commands that the README shows."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ROOT, command, pytest_run, results_in

from resume_conformance.harness.sweep.summary import exit_status

EXAMPLES = ROOT / "examples"
README = (ROOT / "README.md").read_text()
CONSOLE, PYTHON = re.findall(r"```(?:console|python)\n(.*?)```", README, re.S)
pytestmark = pytest.mark.own_network


def needs(*modules):
    return pytest.mark.skipif(not all(map(find_spec, modules)), reason=f"needs {modules}")


@pytest.fixture
def example(monkeypatch):
    def load(folder, module):
        monkeypatch.syspath_prepend(EXAMPLES / folder)
        return import_module(module)

    return load


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(EXAMPLES / "checkout", tmp_path / "examples" / "checkout")


def codes(results):
    return {t.scenario: [f.code for f in t.findings] for t in results.trials if t.findings}


@needs("langgraph", "stripe")
def test_the_readmes_command(tmp_path, copy):
    lines = CONSOLE.splitlines()
    script = "\n".join(line[2:] for line in lines if line.startswith("$ "))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        ["sh", "-c", script],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    assert {line for line in lines if not line.startswith("$ ")} <= set(done.stdout.splitlines())
    assert [cause["id"] for cause in results_in(copy)["targets"][0]["causes"]] == ["no-key"]


@needs("langgraph", "stripe")
def test_the_readmes_test_passes_on_the_mended_checkout(copy):
    (copy / "test_checkout.py").write_text(PYTHON)
    done = pytest_run("-s", cwd=copy)
    assert (done.returncode, "a recovery on another day at 2 calls" in done.output) == (0, True), (
        done.output
    )


@needs("langgraph", "stripe")
@pytest.mark.parametrize(
    ("fault", "found"),
    [
        ("key-in-step", {"post-v1-payment-intents/after": ["key-changed"]}),
        ("mark-then-send", {"post-emails/before": ["effect-lost"]}),
        (
            "input-again",
            {
                "post-v1-payment-intents/after": ["key-changed"],
                "post-emails/before": ["started-over"],
                "post-emails/after": ["started-over", "key-changed"],
            },
        ),
    ],
)
def test_the_broken_checkouts(crash_sweep, example, fault, found):
    results = crash_sweep(*example("checkout", "broken").FAULTS[fault], thorough=False, check=False)
    assert (exit_status(results), codes(results)) == (1, found)


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_the_node_checkout(copy):
    shown = re.search(r"resume-conformance (.*)", (copy / "checkout.mjs").read_text())[1]
    done = command(*shlex.split(shown), "--no-thorough", cwd=copy)
    assert (done.returncode, "8 points: 8 safe." in done.output) == (0, True), done.output


@pytest.fixture
def sweep_agent(crash_sweep, example):
    def sweep(module):
        agent = example("agent", module)
        options = {"config": EXAMPLES / "agent/service.toml"}
        return crash_sweep(
            agent.run, agent.run, agent.approve, **options, thorough=False, check=False
        )

    return sweep


@needs("openai")
def test_the_mended_agent(sweep_agent):
    results = sweep_agent("agent")
    assert (exit_status(results), len(results.trials)) == (0, 8)
    assert "Cost: more calls to model 1" in str(results.trials[1].notes)


@needs("openai")
def test_the_broken_agent(sweep_agent):
    assert codes(sweep_agent("broken_agent")) == {
        "post-refunds/before": ["answer-lost"],
        "reply/race": ["no-key", "consumed-twice"],
    }


@needs("crewai")
def test_the_crewai_flow():
    done = pytest_run("-p", "no:cacheprovider", cwd=EXAMPLES / "crewai_refund")
    assert (done.returncode, "2 passed" in done.output) == (0, True), done.output
