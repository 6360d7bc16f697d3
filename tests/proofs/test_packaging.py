"""The package as users install it. These tests build from the last commit."""

import subprocess
import sys

import pytest
from support import ROOT, verdicts_in


def uv(*words):
    subprocess.run([sys.executable, "-m", "uv", "--quiet", *map(str, words)], check=True)


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_adds_one_package_and_runs_anywhere(tmp_path, source):
    requirement = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        subprocess.run(["git", "clone", "--quiet", ROOT, tmp_path / "clone"], check=True)
        uv("build", tmp_path / "clone", "--out-dir", tmp_path / "dist")
        (requirement,) = tmp_path.glob("dist/*.whl")
    venv, empty = tmp_path / "venv", tmp_path / "empty"
    uv("venv", "--python", sys.executable, venv)
    uv("pip", "install", "--python", venv, requirement)
    (record,) = venv.glob("lib/*/site-packages/resume_conformance-*/RECORD")
    tops = {line.partition("/")[0] for line in record.read_text().splitlines()}
    assert tops - {"..", record.parent.name} == {"resume_conformance"}

    empty.mkdir()
    words = [venv / "bin" / "resume-conformance", "run", "--scenario", "approval/reply"]
    done = subprocess.run(words, cwd=empty, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert verdicts_in(empty)["reference/sqlite", "approval/reply"]["CO"] == "pass"
    assert "pip install 'langgraph>=" in done.stdout
    assert (empty / "resume-report" / "index.html").exists()
    page = (empty / "resume-report" / "index.html").read_text()
    assert '"examples/reproductions/dbos_duplicate_reply.py":"' in page
    words = [words[0], "explain", "langgraph", "--recipe"]
    recipe = subprocess.run(words, cwd=empty, capture_output=True, text=True).stdout
    (installed,) = record.parents[1].glob("resume_conformance/adapters/langgraph/recipe.py")
    assert installed.read_text() in recipe
