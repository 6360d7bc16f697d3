"""The published answers: how they stand in, what `explain` makes of them, and how they are made."""

import importlib

import pytest
from msgspec.structs import replace
from support import ROOT

from resume_conformance.harness.cli.main import main
from resume_conformance.harness.planning.selection import select_scenarios
from resume_conformance.reports.console import Sheet
from resume_conformance.reports.explain import explain_framework
from resume_conformance.reports.frameworks import frameworks_of
from resume_conformance.reports.markdown import render_markdown
from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.output import write_reports
from resume_conformance.reports.published import load_published, with_published
from resume_conformance.reports.shipped_code import recipes_of, shipped_code
from resume_conformance.reports.standing import standings_of
from resume_conformance.reports.terminal import summary

FINE = {"EO": "pass", "CO": "pass", "LV": "pass"}


@pytest.fixture
def publish(monkeypatch):
    pytest.importorskip("playwright")
    monkeypatch.syspath_prepend(ROOT / "docs")
    return importlib.import_module("publish")


@pytest.fixture
def explain(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    return lambda *words: (main(["explain", *words]), *capsys.readouterr())


def standings(make, *trials):
    return standings_of(rows_of(make.results(*trials)))


def test_asking_less_is_no_way_to_be_the_best(make):
    own = standings(
        make,
        make.trial("a", "acme/plain", code="effect-doubled", **FINE | {"EO": "fail"}),
        make.trial("a", "acme/mute", **FINE | {"CO": "unsupported"}),
        make.trial("a", "acme/part", **FINE),
    )
    whole = standings(make, *(make.trial(name, "acme/part", **FINE) for name in "ab"))
    [framework] = frameworks_of(with_published(own, whole))
    assert framework.best.id == "acme/plain"
    assert not any(standing.harmless for standing in framework.set_ups)
    assert frameworks_of(own)[0].best.id == "acme/part"


@pytest.mark.parametrize(("ran", "kind"), [("fine", "unjudged"), ("doubles", "no")])
def test_a_published_yes_is_undone_only_by_running_its_scenario(make, ran, kind):
    whole = standings(
        make,
        make.trial("fine", "acme/a", **FINE),
        make.trial("doubles", "acme/a", code="effect-doubled", **FINE | {"EO": "fail"}),
    )
    own = standings(make, make.trial(ran, "acme/a", **FINE))
    [twice, *others] = with_published(own, whole)[0].answers
    assert twice.kind == kind
    assert ("Published: Yes" in twice.headline) == (kind == "unjudged")
    assert [said.kind for said in others] == ["no", "no"]


def test_the_terminal_and_markdown_say_that_only_some_scenarios_ran(make):
    [row] = (standing for standing in load_published() if standing.id == "langgraph/sync")
    trials = [make.trial(scenario, row.id, **FINE) for scenario in row.verdicts]
    for ran, is_part in ((trials, False), (trials[:1], True)):
        results = make.results(*ran)
        for text in (summary(results, width=100, color=False), render_markdown(results)):
            assert ("Only some scenarios ran on langgraph/sync" in text) == is_part


def test_explain_tells_a_cause_seen_here_from_a_published_one(make):
    here, there = (
        standings(make, make.trial("a", name, code="effect-doubled", **FINE | {"EO": "fail"}))[0]
        for name in ("acme/here", "acme/there")
    )
    every, sheet = [here, replace(there, published="2026-01-01")], Sheet(100, False)
    explain_framework(sheet, frameworks_of(every)[0], [], every)
    assert "Affects: acme/here. Affects (published): acme/there" in str(sheet)


def test_published_answers_are_only_in_the_page(tmp_path, make):
    write_reports(make.results(make.trial(EO="pass")), tmp_path)
    having = [path.name for path in tmp_path.rglob("*.*") if "dbos" in path.read_text()]
    assert having == ["index.html"]


def test_explain_falls_back_on_published_answers_and_says_so(explain, tmp_path, make):
    status, text, _ = explain("DBOS")
    assert status == 0
    assert "dbos/no-reply-key: as it comes" in text
    assert "not run here: published on" in text
    write_reports(
        make.results(make.trial(target="dbos/sqlite", **FINE)), tmp_path / "resume-report"
    )
    _, text, _ = explain("dbos/sqlite")
    assert "published" not in text
    assert "of its scenarios did not run here" in text
    assert explain("dbos", "no-such-folder")[0] == 2


def test_explain_gives_each_cause_of_a_framework_once(explain):
    _, text, _ = explain("langgraph")
    assert text.count("A repeated answer is taken for the next question") == 1
    assert "explain workaround/langgraph --recipe" in text


@pytest.mark.parametrize("name", ["langgraph", "langgraph/async", "workaround/langgraph"])
def test_explain_prints_a_recipe(explain, name):
    status, text, _ = explain(name, "--recipe")
    assert status == 0
    assert (ROOT / "adapters/langgraph/recipe.py").read_text() in text
    compile(text, name, "exec")
    assert explain("reference", "--recipe")[:2] == (2, "")


def test_results_cannot_name_any_other_file():
    for path in ("/etc/passwd", "adapters/../reports/text.py", "adapters/langgraph/graph.py"):
        assert shipped_code(path) == ""


def test_the_code_that_is_published_is_shipped():
    for standing in load_published():
        assert bool(recipes_of(standing)) == bool(standing.workaround_for), standing.id
        for path in filter(None, (problem.cause.reproduction for problem in standing.problems)):
            assert shipped_code(path), path


def test_the_docs_show_the_published_answers(publish):
    for path, text in publish.pages(load_published()).items():
        assert path.read_text() == text, "Run docs/publish.py."


def test_only_a_whole_row_replaces_a_published_one(publish, make):
    old, target = load_published(), "langgraph/sync"
    scenarios = [s.id for s in select_scenarios([], thorough=False) if s.kind == "graph"]
    first, *rest = (make.trial(name, target, **FINE) for name in scenarios)

    def changed(*trials):
        new = publish.updated(old, [make.results(*trials, created="2099-01-01T00:00")])
        return [standing.id for standing in new if standing.published == "2099-01-01"], len(new)

    kept = len(publish.updated(old, []))
    assert changed(first, *rest) == ([target], kept)
    assert changed(*rest) == ([], kept)
    assert changed(replace(first, verdicts={"EO": "error"}), *rest) == ([], kept)


@pytest.mark.parametrize("name", ["haystack", "mastra"])
def test_a_set_up_that_is_judged_on_few_trials_is_not_the_best(name):
    (framework,) = (f for f in frameworks_of(load_published()) if f.id == name)
    assert len(framework.set_ups) > 1
    assert framework.best is framework.as_it_comes
