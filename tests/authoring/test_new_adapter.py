"""`new-adapter`: what it writes, and what it refuses."""

import os
import shutil
import subprocess
import sys
import tomllib

import pytest
from support import ROOT, results_in
from uv import find_uv_bin

from resume_conformance.harness.cli.main import main

FOLDER = "resume-conformance-acme-flow"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def package(tmp_path):
    assert main(["new-adapter", "Acme_Flow"]) == 0
    return tmp_path / FOLDER


def run(*words, cwd):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr


def test_the_package_installs_in_a_clean_environment_and_appears_in_the_matrix(package, tmp_path):
    # A copy, since a build writes into its source folder.
    source = tmp_path / "source"
    shutil.copytree(ROOT / ".src" / "resume_conformance", source / ".src" / "resume_conformance")
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    uv, scripts = find_uv_bin(), tmp_path / "venv" / "bin"
    run(uv, "venv", "--python", sys.executable, "venv", cwd=tmp_path)
    run(uv, "pip", "install", "--python", scripts / "python", source, package, cwd=tmp_path)

    run(scripts / "resume-conformance", "run", "--scenario=linear/clean", "--strict", cwd=tmp_path)
    matrix = {target["id"]: target["matrix"] for target in results_in(tmp_path)["targets"]}
    assert set(matrix) == {"reference/sqlite", "acme-flow/default"}
    assert matrix["acme-flow/default"]["EO"] == "pass"
    run(scripts / "python", "-m", "pytest", cwd=package)
    # The templates are in the wheel.
    run(scripts / "resume-conformance", "new-adapter", "second", cwd=tmp_path)
    assert (tmp_path / "resume-conformance-second/.github/workflows/conformance.yml").is_file()


def test_nothing_in_it_asks_a_registry_for_this_project(package):
    project = tomllib.loads((package / "pyproject.toml").read_text())
    assert project["project"]["dependencies"] == []
    texts = [path.read_text() for path in package.rglob("*") if path.is_file()]
    installs = [line for text in texts for line in text.splitlines() if "pip install" in line]
    assert installs
    for line in installs:
        assert all(word[0] in ".-" for word in line.partition("pip install")[2].split()), line


@pytest.mark.skipif(not shutil.which("actionlint"), reason="needs actionlint")
def test_its_workflow_passes_actionlint(package):
    run("actionlint", ".github/workflows/conformance.yml", cwd=package)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("class", "a Python keyword"),
        ("JSON", "standard library"),
        ("langgraph", "taken by an installed adapter"),
        ("Llama_Index", "taken by an installed adapter"),
        ("control", "taken by an installed adapter"),
        *(
            (odd, "is not a framework's name")
            for odd in ("../up", "a/b", "", "9lives", "a b", "a--b", "café", "a\n", "x" * 41)
        ),
    ],
)
def test_an_odd_or_clashing_name_is_refused(name, cause, tmp_path, capsys):
    assert main(["new-adapter", name]) == 2
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_it_overwrites_nothing(package, tmp_path, capsys):
    (package / "README.md").write_text("mine")
    (tmp_path / "resume-conformance-linked").symlink_to("nowhere")
    for name in ("acme-flow", "linked"):
        assert main(["new-adapter", name]) == 2
        assert "exists, and nothing was written" in capsys.readouterr().err
    assert (package / "README.md").read_text() == "mine"
    assert {path.name for path in tmp_path.iterdir()} == {FOLDER, "resume-conformance-linked"}


def test_it_takes_an_output_folder(tmp_path, capsys):
    assert main(["new-adapter", "acme", "--out", "my tools/adapter"]) == 0
    assert "pip install -e './my tools/adapter'" in capsys.readouterr().out
    assert (tmp_path / "my tools/adapter/src/resume_conformance_acme/adapter.py").is_file()
    assert main(["new-adapter", "acme", "--out", "my tools/adapter/README.md/below"]) == 2
    assert "could not be written" in capsys.readouterr().err
