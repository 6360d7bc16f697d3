"""Each proved workaround still works, and is never taken for its framework's own row."""

import ast

import pytest
from support import ROOT, command, results_in, trial_of

from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.planning.selection import select_targets
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.reports.results import FORMAT, Results, TargetResult, Trial
from resume_conformance.reports.workarounds import with_workaround_notes

TARGETS = discover(None).targets
# A framework's own row that proves advice is held by the baseline, as is one that needs a server.
PROOFS = sorted(
    {
        (known.workaround, known.example)
        for target in TARGETS.values()
        for known in target.known
        if known.workaround.startswith("workaround/") and "postgres" not in known.workaround
    }
)


@pytest.fixture(scope="module")
def runner():
    with TrialRunner(Settings()) as runner:
        yield runner


@pytest.mark.parametrize(("workaround", "example"), PROOFS)
def test_the_workaround_passes_the_example_of_its_cause(runner, workaround, example):
    trial = trial_of(runner, TARGETS[workaround], example)
    assert set(trial.verdicts.values()) == {"pass"}, (trial.findings, trial.reasons)


@pytest.mark.parametrize(
    "recipe", sorted(ROOT.glob("adapters/*/*recipe.py")), ids=lambda p: f"{p.parent.name}/{p.stem}"
)
def test_a_recipe_needs_nothing_of_ours(recipe):
    imports = [n for n in ast.walk(ast.parse(recipe.read_text())) if isinstance(n, ast.ImportFrom)]
    assert imports
    ours = [ast.unparse(n) for n in imports if n.level or "resume_conformance" in n.module]
    # LangChain's builds on LangGraph's, which its user is told to copy too.
    beneath = "from resume_conformance.adapters.langgraph import recipe as graph_recipe"
    assert ours == ([beneath] if recipe.parent.name == "langchain" else [])


def test_a_workaround_runs_only_when_it_is_named():
    def chosen(pattern):
        return [t.id for t in select_targets([pattern], TARGETS, True, lambda package: True)]

    assert not [id_ for id_ in chosen("*") if "workaround" in id_]
    assert "workaround/langgraph" in chosen("workaround")


def test_the_notes_tell_what_it_removes_leaves_and_adds():
    verdicts = {
        "a/removed": ("fail", "pass"),
        "a/left": ("fail", "fail"),
        "a/dropped": ("fail", "unsupported"),
        "a/added": ("unknown", "fail"),
        "a/fine": ("pass", "pass"),
    }
    rows = TargetResult("acme/x"), TargetResult("workaround/acme", workaround_for="acme/x")
    trials = tuple(
        Trial(row.id, scenario, {"EO": verdict})
        for scenario, both in verdicts.items()
        for row, verdict in zip(rows, both, strict=True)
    )
    own, worked = with_workaround_notes(Results(FORMAT, rows, trials)).targets
    assert own.notes == ()
    assert worked.notes == (
        "Beside acme/x, it removes 1 failing trial: a/removed.",
        "Beside acme/x, it leaves 1 failing trial: a/left.",
        "Beside acme/x, it cannot judge 1 failing trial: a/dropped.",
        "Beside acme/x, it adds 1 failing trial: a/added.",
    )


def test_a_run_of_both_says_what_the_workaround_removes(tmp_path):
    pytest.importorskip("langgraph")
    targets = ("--target=langgraph/sync", "--target=workaround/langgraph")
    done = command("run", *targets, "--scenario=approval/conflicting-replies", cwd=tmp_path)
    assert "it removes 1 failing trial: approval/conflicting-replies." in done.output
    assert "it adds no failure." in done.output
    assert [row["workaround_for"] for row in results_in(tmp_path)["targets"]] == [
        "",
        "langgraph/sync",
    ]
