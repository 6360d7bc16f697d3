"""Files of format 1 must always open, and no damage may get past as anything but InputError."""

import json
from contextlib import suppress
from pathlib import Path

import jsonschema
import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from resume_conformance.reports.baseline import load_baseline
from resume_conformance.reports.baseline_format import encode_baseline
from resume_conformance.reports.compare import compare, describe, diff
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.frameworks import frameworks_of
from resume_conformance.reports.junit import render_junit
from resume_conformance.reports.markdown import render_markdown
from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.page.data import page_data
from resume_conformance.reports.results_file import encode_results, load_results
from resume_conformance.reports.schema import SHIPPED, results_schema
from resume_conformance.reports.standing import standings_of
from resume_conformance.reports.terminal import summary

RESULTS = Path(__file__).with_name("format-1") / "results.json"
BASELINE = RESULTS.with_name("baseline.json")

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)
json_values = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from(["fail", "error", "EO", "\ud800", 1e308, 10**400]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


@st.composite
def damaged(draw, sample):
    data = sample.read_bytes()
    if draw(st.integers(0, 3)) == 0:
        start = draw(st.integers(0, len(data)))
        return data[:start] + draw(st.binary(max_size=4)) + data[start + draw(st.integers(0)) :]
    node = document = json.loads(data)
    while True:
        key = draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (node[key] and isinstance(node[key], dict | list) and draw(st.integers(0, 5))):
            break
        node = node[key]
    if draw(st.booleans()):
        node[key] = draw(json_values)
    else:
        del node[key]
    return json.dumps(document).encode()


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("damaged") / "file.json"


def test_format_1_opens():
    results = load_results(RESULTS)
    assert any(trial.findings and trial.history for trial in results.trials)
    comparison = compare(load_baseline(BASELINE), results, lambda *entry: True)
    assert not comparison.failed
    assert not comparison.changes


@seeded
@given(data=damaged(RESULTS))
def test_damaged_results_are_refused_or_can_be_drawn(scratch, data):
    scratch.write_bytes(data)
    try:
        results = load_results(scratch)
    except InputError as error:
        assert str(scratch) in str(error)
        return
    assert summary(results, width=100, color=False)
    assert render_markdown(results).encode()
    assert render_junit(results)
    rows = rows_of(results)
    assert msgspec.json.encode(page_data(rows, frameworks_of(standings_of(rows))))
    assert describe(diff(results, results))


@seeded
@given(data=damaged(BASELINE))
def test_a_damaged_baseline_is_refused_or_survives_being_saved(scratch, data):
    scratch.write_bytes(data)
    baseline = None
    with suppress(InputError):
        baseline = load_baseline(scratch)
    if baseline is not None:
        scratch.write_bytes(encode_baseline(baseline))
        assert load_baseline(scratch) == baseline
        assert msgspec.json.encode(baseline)


@pytest.mark.parametrize(
    ("field", "keep", "message"),
    [
        ("trials", [0, 0], r"\$.trials\[1\]: .* stands twice"),
        ("targets", [0, 0], r"\$.targets\[1\]: .* stands twice"),
        ("targets", [], r"\$.trials\[0\]: .* not among"),
    ],
)
def test_results_that_contradict_themselves_are_refused(scratch, field, keep, message):
    document = json.loads(RESULTS.read_text())
    scratch.write_text(json.dumps(document | {field: [document[field][index] for index in keep]}))
    with pytest.raises(InputError, match=message):
        load_results(scratch)


def test_the_shipped_schema_is_that_of_the_types():
    fix = "run: python -m resume_conformance.reports.schema"
    assert json.loads(SHIPPED.read_text()) == json.loads(json.dumps(results_schema())), fix


def test_the_schema_takes_real_results_and_refuses_others():
    validator = jsonschema.Draft202012Validator(results_schema())
    document = json.loads(encode_results(load_results(RESULTS)))
    validator.validate(document)
    assert not validator.is_valid(document | {"format": 4})
    document["trials"][0]["verdicts"]["XX"] = "pass"
    assert not validator.is_valid(document)
