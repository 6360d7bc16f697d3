import json
from concurrent.futures import ThreadPoolExecutor

import msgspec
import pytest

from resume_conformance.reports.baseline import Baseline, load_baseline, update_baseline
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.results_file import encode_results


@pytest.fixture
def path(tmp_path):
    return tmp_path / "baseline.json"


def write_entries(path, entries):
    path.write_text(f'{{"format": 1, "targets": {{"acme/sync": {{"trials": {{{entries}}}}}}}}}')


def entries_in(path):
    return json.loads(path.read_text())["targets"]["acme/sync"]["trials"]


def test_the_file_is_sorted_with_one_line_to_a_trial(path, make):
    trials = make.trial("b", LV="pass", EO="fail", intermittent=True), make.trial("a", LV="pass")
    update_baseline(path, make.results(*trials, created="today"))
    assert path.read_text().splitlines() == [
        "{",
        '  "format": 3,',
        '  "catalog": 1,',
        '  "targets": {',
        '    "acme/sync": {',
        '      "versions": {"acme": "1.0"},',
        '      "trials": {',
        '        "a": {"LV": "pass"},',
        '        "b": {"EO": "fail", "LV": "pass", "intermittent": true}',
        "      }",
        "    }",
        "  }",
        "}",
    ]
    baseline = load_baseline(path)
    assert msgspec.json.decode(msgspec.json.encode(baseline), type=Baseline) == baseline


def test_an_update_keeps_reasons_and_what_did_not_run(path, make):
    write_entries(path, '"A": {"eo": "FAIL", "Reason": "ticket № 7"}, "b": {"EO": "fail"}')
    update_baseline(path, make.results(make.trial("a", EO="pass")))
    assert entries_in(path) == {"a": {"EO": "pass", "reason": "ticket № 7"}, "b": {"EO": "fail"}}


def test_an_update_drops_a_removed_scenario_but_no_absent_target(path, make):
    a, b = make.trial("a", EO="pass"), make.trial("b", EO="pass")
    update_baseline(path, make.results(a, b, make.trial("a", "other/x", EO="pass")))
    update_baseline(path, make.results(a), lambda target, scenario: True)
    assert list(entries_in(path)) == ["a"]
    assert "other/x" in load_baseline(path).targets


def test_a_lucky_run_leaves_an_intermittent_entry_as_it_is(path, make):
    write_entries(path, '"a": {"CO": "fail", "intermittent": true}')
    update_baseline(path, make.results(make.trial("a", CO="pass")))
    assert entries_in(path) == {"a": {"CO": "fail", "intermittent": True}}


@pytest.mark.parametrize(
    ("verdict", "complete", "message"), [("pass", False, "incomplete"), ("error", True, "in error")]
)
def test_a_spoilt_run_never_overwrites_it(path, make, verdict, complete, message):
    write_entries(path, '"a": {"EO": "fail"}')
    with pytest.raises(InputError, match=message):
        update_baseline(path, make.results(make.trial("a", EO=verdict), complete=complete))
    assert entries_in(path) == {"a": {"EO": "fail"}}


def test_updates_at_once_lose_nothing(path, make):
    runs = [make.results(make.trial(f"s{number}", EO="pass")) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda results: update_baseline(path, results), runs))
    assert len(entries_in(path)) == 8
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        (
            '"a": {"resaon": ""}',
            '["acme/sync"].trials["a"]: unknown key "resaon". Did you mean rea',
        ),
        ('"a": {"EO": "ok"}', '["a"].EO: expected one of pass, fail, unknown, unsupported'),
        ('"a": {"intermittent": "no"}', ".intermittent: expected true or false"),
        ('"a": []', '["a"]: expected an object'),
        ('"a": {}, "a": {}', 'the key "a" stands twice'),
        ('"a": {', "cut short"),
    ],
)
def test_a_mistake_is_named_and_the_file_is_kept(path, make, entries, message):
    write_entries(path, entries)
    before = path.read_text()
    with pytest.raises(InputError) as refusal:
        update_baseline(path, make.results(make.trial(EO="pass")))
    assert str(path) in str(refusal.value)
    assert message in str(refusal.value)
    assert path.read_text() == before


def test_a_missing_file_and_a_results_file_get_the_fix(path, make):
    with pytest.raises(InputError, match=r"does not exist.*--update-baseline"):
        load_baseline(path)
    path.write_bytes(encode_results(make.results()))
    with pytest.raises(InputError, match=r"these are results.*--update-baseline"):
        load_baseline(path)
