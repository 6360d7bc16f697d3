"""Which JavaScript rows run, and what the user is told about the others."""

import json

import pytest

from resume_conformance.harness.bisection.releases import parse_ends
from resume_conformance.harness.planning.config import Config
from resume_conformance.harness.planning.plan import make_plan
from resume_conformance.harness.trials.too_old import too_old
from resume_conformance.reports.errors import InputError


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Plans a run below a project that has these packages, with a Node that says this version."""

    def plan(version, *packages, **options):
        for name in packages:
            (folder := tmp_path / "node_modules" / name).mkdir(parents=True)
            (folder / "package.json").write_text('{"version": "1.0.0"}')
        if version:
            (tmp_path / "node").write_text(f"#!/bin/sh\necho '{json.dumps(['node', version])}'")
            (tmp_path / "node").chmod(0o755)
        return make_plan(Config(**options))

    (tmp_path / "src").mkdir()
    monkeypatch.chdir(tmp_path / "src")
    monkeypatch.setenv("PATH", str(tmp_path))
    return plan


def on_node(plan):
    return [target.id for target in plan.targets if target.on_node]


@pytest.mark.parametrize("version", ["", "20.19.0", "22.14.0", "nonsense"])
def test_without_a_fit_node_one_line_says_what_to_install(project, version):
    plan = project(version, "@openai/agents", "zod")
    assert on_node(plan) == []
    (line,) = (note for note in plan.notes if "mastra" in note or "openai-agents-js" in note)
    assert line.endswith("install Node 22.15 or newer")


def test_a_glob_says_which_of_its_rows_need_a_newer_node(project):
    plan = project("20.19.0", target=("*/agent",))
    assert on_node(plan) == []
    assert plan.notes[0] == (
        "Rows in JavaScript were left out (langchain-js, mastra, vercel-ai); "
        "Node 20.19.0 is too old: install Node 22.15 or newer"
    )


def test_a_frameworks_name_says_which_of_its_rows_lack_a_package(project):
    plan = project("24.0.0", "@mastra/core", "@mastra/libsql", "zod", target=("mastra",))
    assert on_node(plan) == ["mastra/workflow"]
    assert "mastra/agent was left out; not installed: npm install @mastra/memory" in plan.notes


def test_a_target_that_runs_gets_no_word_of_the_others(project):
    assert project("20.19.0", target=("reference/sqlite",)).notes == ()


def test_it_finds_the_frameworks_in_node_modules_and_names_what_one_lacks(project):
    plan = project("24.0.0", "@openai/agents", "zod", "@mastra/core")
    assert on_node(plan) == ["openai-agents-js/state"]
    (line,) = (note for note in plan.notes if note.startswith("mastra"))
    assert "npm install @mastra/libsql" in line


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": ("mastra",)}, "npm install @mastra/core @mastra/libsql zod"),
        ({"with_": ("@mastra/core@1.55.0",)}, "with npm: in front"),
        ({"with_": ("npm:--force",)}, "names no npm package"),
        ({"with_": ("npm:",), "target": ("mastra",)}, "names no npm package"),
        ({"with_": ("npm:zod==4.0.0",), "target": ("mastra",)}, "names no npm package"),
        ({"with_": ("@mastra/core@1.55.0",), "target": ("mastra",)}, "with npm: in front"),
        ({"with_": ("npm:../up@1",)}, "names no npm package"),
        ({"with_": ("npm:left-pad@1.0.0",)}, "No target is built on"),
        ({"with_": ("npm:zod@4.0.0",), "target": ("reference/sqlite",)}, "another language"),
        ({"with_": ("npm:ai@7.0.0",)}, "no npm on the PATH"),
    ],
)
def test_what_cannot_run_is_refused_with_its_fix(project, monkeypatch, tmp_path, options, words):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(InputError, match=words):
        project("24.0.0", **options)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"with_": ("npm:ai@7.0.9",)}, "^The registry has no ai 7.0.9. `npm view ai versions`"),
        ({"with_": ("npm:ai@7.0.9",), "exclude_newer": "2026-06-01"}, "^The registry has no"),
        ({"with_": ("npm:ai@7.0.0",), "exclude_newer": "2026-03-01"}, "came out on 2026-03-02"),
    ],
)
def test_a_release_that_npm_cannot_have_is_named(project, monkeypatch, tmp_path, options, words):
    view = {"versions": ["7.0.0"], "time": {"7.0.0": "2026-03-02T10:00:00Z"}}
    (tmp_path / "npm").write_text(f"#!/bin/sh\necho '{json.dumps(view)}'")
    (tmp_path / "npm").chmod(0o755)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(InputError, match=words):
        project("24.0.0", **options)


def test_a_release_that_is_too_old_gets_npms_command():
    requires = ["npm:@mastra/core@>=1.55.0", "npm:zod"]
    assert too_old(requires, {"@mastra/core": "1.9.0"}).endswith("npm install @mastra/core@latest")
    assert not too_old(requires, {"@mastra/core": "1.100.0", "zod": "1.0.0"})


def test_bisect_takes_final_releases_of_npm():
    old, _ = parse_ends("npm:@mastra/core@1.9.0", "NPM:@mastra/core@1.10.0")
    assert (old.pin, str(old)) == ("npm:@mastra/core@1.9.0", "@mastra/core 1.9.0")
    for pin in ("npm:ai", "npm:ai@^7", "npm:ai@7.0.0-beta.1"):
        with pytest.raises(InputError, match="not one final release"):
            parse_ends(pin, "npm:ai@8.0.0")
