"""Known causes: how a finding gets one, and that ours are well formed and documented."""

import runpy
from dataclasses import replace
from fnmatch import filter as matching
from typing import get_args

import pytest
from support import ROOT

from resume_conformance import Ability, Known
from resume_conformance.adapters.langgraph.known_issues import KNOWN
from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.trials.runner import TrialRunner
from resume_conformance.harness.trials.settings import Settings
from resume_conformance.harness.trials.verdicts import judged
from resume_conformance.reports.codes import TRIAL_CODES
from resume_conformance.scenarios.catalog import SCENARIOS
from resume_conformance.scenarios.faults import AFTERMATHS, KINDS

TARGETS = discover(None).targets
OURS = [known for target in TARGETS.values() for known in target.known]
REFUSES = TARGETS["control/refuses"]
KILLED = SCENARIOS["fan-out/kill-join"]


@pytest.fixture(scope="module")
def runner():
    with TrialRunner(Settings()) as runner:
        yield runner


@pytest.fixture(scope="module")
def refusal(runner):
    """Judges one real refusal again, as a generated scenario on a target with these causes."""
    history = runner.run(REFUSES, KILLED).history
    generated = replace(KILLED, id="generated/1")

    def finding(*known):
        (found,) = judged(replace(REFUSES, known=known), generated, history).findings
        return found

    return finding


@pytest.mark.parametrize(
    ("fits", "does_not"),
    [
        ({"faults": ["sigint", "kill-*"]}, {"faults": ["exception"]}),
        ({"shapes": ["parallel"]}, {"shapes": ["loop", "value:tuple"]}),
        ({"errors": ["Refus*"]}, {"errors": ["EmptyInputError"]}),
        ({"codes": ["refused"]}, {"codes": ["hung"]}),
        ({"scenarios": ["generated/*"]}, {"scenarios": ["fan-out/*"]}),
    ],
)
def test_a_finding_gets_the_first_cause_that_fits(refusal, fits, does_not):
    causes = [Known(["LV"], f"Do {i}.", id=i, **f) for i, f in [("a", does_not), ("b", fits)]]
    finding = refusal(*causes, Known(["LV"], "Do c.", id="c"))
    assert (finding.cause, finding.advice) == ("b", "Do b.")


def test_a_cause_in_the_released_form_still_gives_its_advice(refusal):
    finding = refusal(Known(["LV"], "Retry.", ["*"], ["refused"], "https://docs.invalid"))
    assert (finding.cause, finding.advice) == ("", "Retry.")
    assert finding.announced == "https://docs.invalid"


def test_the_advice_for_one_error_is_not_given_for_another(refusal):
    assert "EmptyInputError" not in refusal(*KNOWN["custom"]).advice


def test_a_row_lists_each_cause_once_and_what_its_user_must_do(runner):
    cause = Known(["LV"], "Retry.", id="a", title="It refuses", since="1.0")
    known = [cause, replace(cause, codes=["hung"]), Known(["EO"], "No id.")]
    target = replace(REFUSES, known=known, user_must=["Lock it."])
    runner.run(target, KILLED)
    row = runner.row(target)
    assert [(c.id, c.title, c.since) for c in row.causes] == [("a", "It refuses", "1.0")]
    assert row.user_must == ("Lock it.",)


def test_our_causes_name_only_what_exists():
    faults = [*KINDS, *AFTERMATHS]
    shapes = [*get_args(Ability), *(f"value:{s.workflow.value}" for s in SCENARIOS.values())]
    for known in OURS:
        assert known.id and known.title and known.explanation, known
        assert known.scenarios == ("*",), f"{known.id} would not match in explore"
        for globs, names in [
            (known.codes, TRIAL_CODES),
            (known.faults, faults),
            (known.shapes, shapes),
        ]:
            assert all(matching(names, glob) for glob in globs), known.id
        assert (ROOT / known.reproduction).exists(), known.id
        assert known.example in SCENARIOS or (ROOT / known.example).exists(), known.id
        assert not known.workaround or known.workaround in TARGETS, known.id
        assert known.example or not known.workaround.startswith("workaround/"), known.id
    assert len({(k.id, k.title, k.advice) for k in OURS}) == len({k.id for k in OURS})


def test_the_page_of_findings_is_current():
    script = runpy.run_path(str(ROOT / "docs" / "update_findings.py"))
    assert script["PAGE"].read_text() == script["page"](), "run: python docs/update_findings.py"
