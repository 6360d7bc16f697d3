"""What a release wrote must keep working: format 1 is from commit 831a62c, and format 2 from
0049a68. Never edit those files."""

import json
import shutil
import tomllib
from html import unescape
from pathlib import Path

import pytest
from support import command, pytest_run, results_in, verdicts_in

from resume_conformance.harness.cli.main import main
from resume_conformance.reports.baseline import load_baseline
from resume_conformance.reports.compare import compare
from resume_conformance.reports.results_file import load_results

HERE = Path(__file__).parent


@pytest.fixture(params=["format-1", "format-2"])
def files(request):
    return HERE / request.param


def holds(whole, part):
    """Whether `whole` has all of `part`, and at most some more fields."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


@pytest.mark.parametrize("name", ["results.json", "sweep-results.json"])
def test_results_open_whole_and_are_drawn(files, name, tmp_path):
    main(["report", str(files / name), "--out", str(tmp_path)])
    old = json.loads((files / name).read_text())
    assert f"format-{old.pop('format')}" == files.name
    assert holds(json.loads((tmp_path / "results.json").read_text()), old)
    messages = [finding["message"] for trial in old["trials"] for finding in trial["findings"]]
    assert messages
    for drawn in ("index.html", "junit.xml"):
        text = unescape((tmp_path / drawn).read_text())
        assert all(message in text for message in messages)


def test_the_baseline_agrees_with_its_results(files):
    baseline = load_baseline(files / "baseline.json")
    assert not compare(baseline, load_results(files), lambda *entry: True).changes


def test_the_saved_scenario_shows_its_violation_again(files, tmp_path):
    targets = ("--target=control/effect-replay", "--target=reference/sqlite")
    done = command("replay", files / "scenario.json", *targets, cwd=tmp_path)
    assert done.returncode == 1, done.output
    verdicts = {target: given["PC"] for (target, _), given in verdicts_in(tmp_path).items()}
    assert verdicts == {"control/effect-replay": "fail", "reference/sqlite": "pass"}


def test_the_scaffolded_adapter_runs_unchanged(tmp_path):
    package = shutil.copytree(HERE / "format-1/resume-conformance-acme", tmp_path / "package")
    # What an installer would write, without the seconds that a build takes.
    project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
    [(name, module)] = project["entry-points"]["resume_conformance"].items()
    (info := package / "src" / "acme-0.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0\n")
    (info / "entry_points.txt").write_text(f"[resume_conformance]\n{name} = {module}\n")
    env = {"PYTHONPATH": str(package / "src")}

    scenarios = ("--scenario=linear/kill-during-call", "--scenario=approval/recover-parked")
    done = command("run", "--target=acme", *scenarios, "--strict", cwd=tmp_path, env=env)
    assert done.returncode == 0, done.output
    [target] = results_in(tmp_path)["targets"]
    assert [target["matrix"][name] for name in ("PC", "EO", "CO", "LV")] == ["pass"] * 4
    done = pytest_run(cwd=package, env=env)
    assert done.returncode == 0, done.output
