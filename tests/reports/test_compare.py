import pytest

from resume_conformance.reports import against
from resume_conformance.reports.annotations import annotations
from resume_conformance.reports.baseline import baseline_of
from resume_conformance.reports.changes import trial_changes
from resume_conformance.reports.compare import compare, describe, diff
from resume_conformance.reports.results import Finding

VERDICTS = ("pass", "fail", "unknown", "unsupported", None)
WORSE = {
    *(("pass", new) for new in ("fail", "unknown", "unsupported", None)),
    *((old, "fail") for old in ("unknown", "unsupported", None)),
    *((old, "error") for old in VERDICTS),
}
YOURS = {("fail", "pass"), ("fail", "unknown"), ("fail", "unsupported"), ("unknown", "pass")}


def judged(verdict):
    return {"EO": verdict} if verdict else {}


@pytest.mark.parametrize("old", VERDICTS)
def test_which_changes_are_worse(make, old):
    baseline = baseline_of(make.results(make.trial(**judged(old))))
    for new in (*VERDICTS, "error"):
        changes = trial_changes(baseline, make.trial(**judged(new)))
        assert [change.worse for change in changes] == ([] if old == new else [(old, new) in WORSE])


def test_a_regression_is_named_with_both_versions(make):
    old = make.results(make.trial("a", EO="pass"), make.trial("b", PC="fail"))
    new = make.results(make.trial("a", EO="fail"), make.trial("b", PC="pass"), version="2.0")
    comparison = diff(old, new)
    assert comparison.failed
    assert describe(comparison).splitlines() == [
        "Worse:",
        "  acme/sync (acme 1.0 -> 2.0)",
        "    a: EO pass -> fail",
        "      EO broke: twice",
        "      resume-conformance run --target acme/sync --scenario a",
        "",
        "Better:",
        "  acme/sync (acme 1.0 -> 2.0)",
        "    b: PC fail -> pass",
        "",
        "The gate fails: 1 trial changed for the worse.",
    ]
    assert list(annotations(new, baseline_of(old))) == [
        "::error title=acme/sync a%3A EO pass -> fail::EO broke: twice%0Aacme 1.0 -> 2.0%0A"
        "resume-conformance run --target acme/sync --scenario a"
    ]


def test_improvements_and_new_passing_trials_pass(make):
    new = make.results(make.trial("a", EO="pass"), make.trial("b", EO="pass"))
    comparison = diff(make.results(make.trial("a", EO="fail")), new)
    assert not comparison.failed
    assert "New, and not failing:\n  acme/sync (acme 1.0, as before): 1 trial" in describe(
        comparison
    )


@pytest.mark.parametrize(("target", "scenario"), [("gone/x", "a"), ("acme/sync", "gone")])
def test_what_vanished_is_worse_only_if_selected(make, target, scenario):
    kept = make.trial("a", EO="pass")
    baseline = baseline_of(make.results(kept, make.trial(scenario, target, EO="fail")))
    comparison = compare(baseline, make.results(kept), lambda *entry: True)
    assert comparison.failed
    assert "vanished" in describe(comparison)
    assert not compare(baseline, make.results(kept), lambda *e: e != (target, scenario)).failed


def test_an_intermittent_entry_may_go_either_way_but_not_away(make):
    old = make.results(make.trial(CO="fail", LV="pass", intermittent=True))
    assert not diff(old, make.results(make.trial(CO="pass", LV="fail"))).changes
    assert diff(old, make.results(make.trial(CO="fail", LV="unsupported"))).failed


def test_an_unconfirmed_change_is_listed_and_passes(make):
    new = make.results(make.trial(EO="fail", unconfirmed=True))
    comparison = diff(make.results(make.trial(EO="pass")), new)
    assert not comparison.failed
    assert "too few tries" in describe(comparison)
    assert "EO pass -> fail" in describe(comparison)


def test_an_incomplete_or_empty_run_never_passes(make):
    mine, theirs = make.trial(EO="pass"), make.trial(target="other/x", EO="pass")
    whole, cut = make.results(mine, theirs), make.results(mine, theirs, complete=False)
    assert not diff(whole, whole).failed
    assert not against.split(whole, "other/x").failed
    assert diff(whole, cut).failed
    assert against.split(cut, "other/x").failed
    assert diff(make.results(), make.results()).failed
    assert against.split(make.results(theirs), "other/x").failed


@pytest.mark.parametrize("old_id", ["acme/sync", "ACME/Sync", "acme/sync@1.0"])
def test_a_pinned_target_is_held_to_its_earlier_self(make, old_id):
    old = make.results(make.trial(target=old_id, EO="pass", PC="fail"))
    new = make.results(make.trial(target="acme/sync@2.0", EO="fail", PC="fail"))
    comparison = diff(old, new)
    assert [str(change) for change in comparison.changes] == ["EO pass -> fail"]
    assert not comparison.vanished


@pytest.mark.parametrize("mine", [*VERDICTS[:-1], "error"])
def test_which_faults_are_yours(make, mine):
    for theirs in VERDICTS[:-1]:
        results = make.results(make.trial(EO=mine), make.trial(target="other/x", EO=theirs))
        split = against.split(results, "other/x")
        assert bool(split.yours) == ((mine, theirs) in YOURS)
        assert bool(split.shared) == (mine == theirs == "fail")
        assert split.failed == (bool(split.yours) or mine == "error")


def test_findings_are_split_and_each_kind_is_said_once(make):
    mine = [make.trial(scenario, EO="fail", PC="fail") for scenario in "ab"]
    theirs = [make.trial(scenario, "other/x", EO="pass", PC="fail") for scenario in "ab"]
    text = against.describe(against.split(make.results(*mine, *theirs), "other/x"))
    yours, shared = text.split("Shared with other/x:")
    assert "a: EO fail (other/x: pass; also in 1 more trial)" in yours
    assert (yours.count("EO broke"), yours.count("PC broke")) == (1, 0)
    assert (shared.count("EO broke"), shared.count("PC broke")) == (0, 1)
    assert text.endswith("worse than other/x in 2 trials.")


def test_the_others_error_is_not_blamed_on_you(make):
    results = make.results(make.trial(EO="fail"), make.trial(target="other/x", EO="error"))
    split = against.split(results, "other/x")
    assert split.failed
    assert not split.yours


def test_yours_has_the_advice_and_no_unknown_that_follows_from_a_failure(make):
    finding = Finding("LV", "refused", "it refused", advice="Commit each write.")
    mine = make.trial("a", EO="unknown", LV="fail", findings=(finding,))
    theirs = (make.trial(scenario, "other/x", EO="pass", LV="pass") for scenario in "ab")
    results = make.results(mine, make.trial("b", EO="unknown"), *theirs)
    text = against.describe(against.split(results, "other/x"))
    assert "it refused\n      Commit each write.\n" in text
    assert "a: EO unknown" not in text
    assert "b: EO unknown" in text
