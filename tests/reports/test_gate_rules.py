"""Tries that differ, kinds of finding, and ids that are newer than the baseline."""

import json

import pytest
from msgspec.structs import replace

from resume_conformance.harness.planning.catalog_versions import FOLDER, first_catalogs
from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.recording.retries import combined, confirmed
from resume_conformance.reports import against
from resume_conformance.reports.annotations import annotations
from resume_conformance.reports.baseline import baseline_of, load_baseline, update_baseline
from resume_conformance.reports.compare import compare, describe, diff
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.results import CATALOG, Finding


def written(tmp_path, entries, **head):
    document = {"format": 1, **head, "targets": {"acme/sync": {"trials": entries}}}
    (tmp_path / "b.json").write_text(json.dumps(document))
    return load_baseline(tmp_path / "b.json")


def gate(baseline, results):
    return compare(baseline, results, lambda *ids: False)


@pytest.mark.parametrize(
    ("pattern", "tries", "fails"),
    [
        (".", 1, False),
        ("xxxx", 4, True),
        ("xxx.x", 5, True),
        ("x..x.x..x", 9, True),
        ("x......xxx", 10, True),
        ("x.......", 8, False),
        ("xxx.......", 10, False),
    ],
)
def test_the_gate_tries_until_it_is_certain_and_diff_agrees(make, pattern, tries, fails):
    old = make.results(make.trial(EO="pass"))
    runs = (make.trial(EO="fail" if mark == "x" else "pass") for mark in pattern)
    trial = confirmed(runs.__next__, baseline_of(old))
    assert (trial.tries, trial.unconfirmed) == (tries, "x" in pattern and not fails)
    comparison = diff(old, make.results(trial))
    assert comparison.failed == gate(baseline_of(old), make.results(trial)).failed == fails
    assert tries == 1 or f"(in {pattern.count('x')} of {tries} tries)" in describe(comparison)


@pytest.mark.parametrize(
    ("failed", "tries", "fails"), [(3, 4, True), (2, 5, True), (1, 2, False), (2, 6, False)]
)
def test_diff_uses_the_counts_that_format_1_saved(make, failed, tries, fails):
    counts = {"failed_tries": failed, "tries": tries, "intermittent": True, "unconfirmed": True}
    new = make.results(make.trial(EO="fail", **counts))
    assert diff(make.results(make.trial(EO="pass")), new).failed == fails


def test_a_property_that_always_failed_adds_no_worse_tries(make):
    steady, once = make.trial(PC="fail", EO="pass"), make.trial(PC="fail", EO="fail")
    new = combined([replace(trial, failed_tries=1) for trial in [once, *[steady] * 4]])
    assert not diff(make.results(steady), make.results(new)).failed


def test_only_the_property_that_varied_is_excused(make, tmp_path):
    racy = combined([make.trial(CO="fail", LV="pass"), make.trial(CO="pass", LV="pass")])
    update_baseline(tmp_path / "b.json", make.results(racy))
    assert '"intermittent": ["CO"]' in (tmp_path / "b.json").read_text()
    baseline = load_baseline(tmp_path / "b.json")
    assert not gate(baseline, make.results(make.trial(CO="fail", LV="pass", code="b"))).changes
    assert gate(baseline, make.results(make.trial(CO="pass", LV="fail"))).failed


def test_a_new_kind_of_finding_is_worse_unless_the_entry_names_none(make, tmp_path):
    new = make.results(make.trial("a", EO="fail", code="lost"))
    old_file = written(tmp_path, {"a": {"EO": "fail"}})
    assert not gate(old_file, new).changes
    update_baseline(tmp_path / "b.json", make.results(make.trial("a", EO="fail")))
    comparison = gate(load_baseline(tmp_path / "b.json"), new)
    assert comparison.failed
    assert "a: EO fails in a new way (lost)" in describe(comparison)


@pytest.mark.parametrize("verdict", ["fail", "error"])
def test_only_what_came_after_the_baseline_needs_no_entry(make, tmp_path, verdict):
    entries = {"a": {"EO": "pass"}}
    added = make.results(make.trial("b", EO=verdict, catalog=2), catalog=2)
    comparison = gate(written(tmp_path, entries), added)
    assert not comparison.failed
    assert "New in this release" in describe(comparison)
    assert "not failing" not in describe(comparison)
    assert not any("::error" in line for line in annotations(added, written(tmp_path, entries)))
    assert gate(written(tmp_path, entries, format=2, catalog=2), added).failed
    assert gate(written(tmp_path, {"b": {"EO": "pass"}}), added).failed
    assert gate(written(tmp_path, entries), make.results(make.trial("b", EO=verdict))).failed


def test_only_a_whole_update_moves_the_catalog_on(make, tmp_path):
    written(tmp_path, {"a": {"EO": "pass"}, "b": {"EO": "pass"}})
    a, b = make.trial("a", EO="pass"), make.trial("b", EO="pass")
    for trials, catalog in (([a], 1), ([a, b], 2)):
        update_baseline(tmp_path / "b.json", make.results(*trials, catalog=2))
        assert load_baseline(tmp_path / "b.json").catalog == catalog


def test_each_built_in_id_knows_its_catalog():
    first = first_catalogs([*discover(None).built_in, "added/today"])
    assert (first["langgraph/sync"], first["approval/fork"]) == (1, 1)
    assert first.pop("added/today") == CATALOG
    if (released := FOLDER / f"{CATALOG}.txt").exists():
        assert set(first) == set(released.read_text().split()), "a new id needs a new CATALOG"


@pytest.mark.parametrize(
    ("entry", "head", "message"),
    [
        ({"intermittent": ["XX"]}, {}, '"XX" is none of PC'),
        ({"intermittent": [1]}, {}, "intermittent: expected a list of texts"),
        ({"findings": {"EO": "twice"}}, {}, "findings.EO: expected a list of texts"),
        ({}, {"catalog": "2"}, "catalog: expected a whole number"),
    ],
)
def test_a_mistake_in_a_newer_field_is_named(tmp_path, entry, head, message):
    with pytest.raises(InputError, match=message):
        written(tmp_path, {"a": entry}, **head)


@pytest.mark.parametrize("level", ["error", "warning"])
def test_annotations_show_the_worst_and_count_the_rest(make, level):
    double = Finding("EO", "twice", "EO broke", harm="twice")
    mild = [make.trial(f"s{number}", PC="fail", code=str(number)) for number in range(14)]
    results = make.results(*mild, make.trial("z", EO="fail", findings=(double,)))
    lines = list(annotations(results, baseline_of(make.results()) if level == "error" else None))
    assert [line.split()[0] for line in lines] == [f"::{level}"] * 10
    assert "EO broke" in lines[0]
    assert "And 6 more" in lines[-1]


def test_against_does_not_count_unsupported_trials_as_compared(make):
    theirs = [make.trial(scenario, "other/x", EO="pass") for scenario in "ab"]
    none, one = make.trial("a", EO="unsupported"), make.trial("b", EO="pass")
    text = against.describe(against.split(make.results(none, one, *theirs), "other/x"))
    assert text.endswith("no worse than other/x in 1 trial. Not compared: 1 unsupported trial.")
    text = against.describe(against.split(make.results(none, *theirs), "other/x"))
    assert text.splitlines()[-1].startswith("Nothing was compared with other/x")
