"""The action, the workflows and tox.ini, and the gate as the action drives it."""

import configparser
import json
import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from resume_conformance.reports.baseline import load_baseline

yaml = pytest.importorskip("yaml")

ROOT = Path(__file__).parents[2]
OWN_WORKFLOW = ROOT / ".github/workflows/conformance.yml"


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_actionlint_accepts_the_workflows_and_their_use_of_the_action(tmp_path):
    workflows = tmp_path / ".github/workflows"
    for folder in (tmp_path / ".git", workflows, tmp_path / "tools/resume-conformance"):
        folder.mkdir(parents=True)
    for workflow in (*OWN_WORKFLOW.parent.iterdir(), ROOT / "examples/ci/github.yml"):
        shutil.copy(workflow, workflows)
    for folder in (tmp_path, tmp_path / "tools/resume-conformance"):
        shutil.copy(ROOT / "action.yml", folder)
    lint = subprocess.run(["actionlint"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert lint.returncode == 0, lint.stdout + lint.stderr


def test_every_framework_has_a_tox_environment_and_a_job():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    tox = configparser.ConfigParser()
    tox.read(ROOT / "tox.ini")
    environments = {
        name: tox.get(f"testenv:{name}", "extras", fallback=name)
        for name in tox["frameworks"]["names"].split(", ")
    }
    jobs = yaml.safe_load(OWN_WORKFLOW.read_text())["jobs"]["framework"]["strategy"]["matrix"]
    assert environments == {
        job["target"].replace("/", "-"): job["extras"] for job in jobs["include"]
    }
    # The JavaScript frameworks are gated by .ci/run instead.
    on_node = re.findall(r"--target ([\w-]+-js|mastra|vercel-ai)", (ROOT / ".ci/run").read_text())
    assert {*environments, *on_node} == {
        *project["entry-points"]["resume_conformance"],
        "llama-index-agent",
        "agent-framework-agent",
    }
    extras = {extra for given in environments.values() for extra in given.split(",") if extra}
    assert extras <= set(project["optional-dependencies"])


def test_the_workflows_get_the_temporal_cli_and_use_no_action_on_node_20():
    steps = yaml.safe_load(OWN_WORKFLOW.read_text())["jobs"]["framework"]["steps"]
    used = [step["uses"].partition("@")[0] for step in steps if "uses" in step]
    assert used.index("temporalio/setup-temporal") < used.index("./")
    first_on_node_24 = {"checkout": 5, "setup-python": 6, "deploy-pages": 5}
    first_on_node_24 |= {"upload-artifact": 6, "download-artifact": 7, "upload-pages-artifact": 5}
    others = ("action.yml", "examples/ci/github.yml", "harness/scaffold/workflow.yml.jinja")
    for path in (OWN_WORKFLOW, *(ROOT / name for name in others)):
        for action, major in re.findall(r"uses: actions/([\w-]+)@v(\d+)", path.read_text()):
            assert int(major) >= first_on_node_24[action], (path.name, action)


def test_the_baseline_in_the_docs_opens(tmp_path):
    [example] = re.findall(r"```json\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.DOTALL)
    (tmp_path / "baseline.json").write_text(example)
    assert list(load_baseline(tmp_path / "baseline.json").targets) == ["acme/sqlite"]


def run_action(folder, args=""):
    """Runs the action's own script as GitHub does. Returns its outputs, summary and log."""
    steps = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"]
    [script] = [step["run"] for step in steps if step.get("id") == "run"]
    outputs, summary = folder / "outputs", folder / "summary"
    outputs.write_text("")
    summary.write_text("")
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_OUTPUT": str(outputs),
        "GITHUB_STEP_SUMMARY": str(summary),
        "TARGETS": "control/effect-r*",
        "BASELINE": "my baseline.json",
        "ARGS": f"--scenario linear/kill-between-steps {args}",
        "OUT": "my report",
    }
    log = subprocess.check_output(
        ["bash", "-e", "-o", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | environment,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return outputs.read_text().split(), summary.read_text(), log


def test_the_gate_gives_0_if_unchanged_1_on_a_regression_and_2_on_a_damaged_file(tmp_path):
    baseline = tmp_path / "my baseline.json"
    run_action(tmp_path, "--update-baseline")
    outputs, summary, log = run_action(tmp_path)
    assert outputs == ["status=0", "reported=true"], log
    assert "fail 1/1" in summary
    assert "::error" not in log

    document = json.loads(baseline.read_text())
    entry = document["targets"]["control/effect-replay"]["trials"]["linear/kill-between-steps"]
    entry["EO"] = "pass"
    baseline.write_text(json.dumps(document))
    outputs, summary, log = run_action(tmp_path)
    assert outputs == ["status=1", "reported=true"], log
    assert re.search(r"^::error title=control/effect-replay .* EO pass -> fail::", log, re.M)

    baseline.write_text(json.dumps(document)[:-9])
    outputs, summary, log = run_action(tmp_path)
    assert (outputs, summary) == (["status=2"], ""), log
    assert "my baseline.json, line 1: the file is cut short" in log
