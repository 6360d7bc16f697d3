"""Workers in other interpreters. These tests install packages."""

import subprocess
import sys

import pytest
from support import command, results_in

OLD = "langgraph==1.2.9"
ONE = ("--target", "langgraph/sync", "--scenario", "approval/reply")


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    uv_cache = subprocess.check_output([sys.executable, "-m", "uv", "cache", "dir"], text=True)
    return {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("c")), "UV_CACHE_DIR": uv_cache.strip()}


def test_an_older_version_is_built_once_reported_and_upgraded_from(tmp_path, cache):
    pytest.importorskip("langgraph")
    assert "Building" in command("run", *ONE, "--with", OLD, cwd=tmp_path, env=cache).output
    again = command("run", *ONE, "--with", OLD, "--strict", "--out", "old", cwd=tmp_path, env=cache)
    assert (again.returncode, "Reusing" in again.output) == (0, True)
    assert results_in(tmp_path)["targets"][0]["versions"]["langgraph"] == "1.2.9"

    upgrade = command("run", *ONE, "--upgrade-from", OLD, "--strict", cwd=tmp_path, env=cache)
    assert upgrade.returncode == 0
    versions = results_in(tmp_path)["targets"][0]["versions"]
    assert versions["langgraph (before)"] == "1.2.9" != versions["langgraph"]

    command("run", *ONE, "--out", "new", cwd=tmp_path)
    command("merge", "old/results.json", "new/results.json", "--out", "resume-report", cwd=tmp_path)
    merged = {target["versions"]["langgraph"] for target in results_in(tmp_path)["targets"]}
    assert merged == {"1.2.9", versions["langgraph"]}


def test_an_upgrade_starts_in_the_old_interpreter_and_resumes_in_the_new(tmp_path, cache):
    (tmp_path / "conftest.py").write_text(
        "from importlib.metadata import version\n"
        "from resume_conformance import Target\n"
        "from resume_conformance.adapters.reference.engine import Engine\n"
        "class Picky(Engine):\n"
        "    def start(self, run):\n"
        "        (run.store / 'version').write_text(version('pluggy'))\n"
        "        return super().start(run)\n"
        "    def recover(self, run):\n"
        "        raise OSError(f\"{(run.store / 'version').read_text()} to {version('pluggy')}\")\n"
        "def resume_conformance_targets():\n"
        "    return [Target('picky/one', 'conftest:Picky', requires=['pluggy'])]\n"
    )
    words = ["--upgrade-from", "pluggy==1.0.0", "--scenario", "linear/kill-after-call"]
    done = command("run", *words, cwd=tmp_path, env=cache)
    assert (
        f"OSError: 1.0.0 to {results_in(tmp_path)['targets'][0]['versions']['pluggy']}"
        in done.output
    )


def test_an_environment_that_cannot_be_built_gives_the_resolvers_reason(tmp_path, cache):
    done = command("run", *ONE, "--with", OLD, "--with", "langgraph>1.3", cwd=tmp_path, env=cache)
    assert (done.returncode, "No solution found" in done.output) == (2, True)


def test_a_bare_interpreter_runs_the_reference_and_is_told_what_to_install(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "bare"], check=True)
    done = command("run", "--python", "bare", "--scenario", "values", "--strict", cwd=tmp_path)
    assert done.returncode == 0
    assert [target["id"] for target in results_in(tmp_path)["targets"]] == ["reference/sqlite"]
    assert "pip install 'crewai>=" in done.output


@pytest.mark.parametrize("words", [["--python", "nowhere"], ["--python", "true"], ["--with", "=1"]])
def test_an_unusable_environment_is_refused(tmp_path, words):
    done = command("run", *words, cwd=tmp_path)
    assert (done.returncode, words[1] in done.output) == (2, True)
