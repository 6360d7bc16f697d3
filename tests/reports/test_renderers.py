import json
import re
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from resume_conformance.reports import against, compare
from resume_conformance.reports.annotations import annotations
from resume_conformance.reports.badges import badge_files, badge_name
from resume_conformance.reports.junit import render_junit
from resume_conformance.reports.markdown import render_markdown
from resume_conformance.reports.matrix import cells_of, matrix_of
from resume_conformance.reports.output import write_reports
from resume_conformance.reports.results import PROPERTIES, Finding
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.terminal import summary
from resume_conformance.reports.text import printable

ACTIVE_CHARACTERS = re.compile("[\x00-\x09\x0b-\x1f\u202e\ud800]")


def plain(results, width=100):
    return summary(results, width=width, color=False)


def test_a_cell_is_the_worst_of_its_supported_trials(make):
    verdicts = ("pass", "unknown", "fail", "error", "unsupported")
    trials = [make.trial(EO=verdict, FD="unsupported") for verdict in verdicts]
    assert matrix_of(trials) == {"EO": "fail", "FD": "unsupported"}
    assert list(map(str, cells_of(trials).values())) == ["fail 1/4", "unsupported"]


def test_the_summary_says_each_violation_and_error_once(make):
    announced = Finding("PC", "lost", "the draft was lost", announced="https://docs.invalid/a")
    racy = {"intermittent": True, "tries": 5, "failed_tries": 2}
    text = plain(
        make.results(
            make.trial("racy", EO="fail", **racy),
            make.trial("steady", EO="fail"),
            make.trial("told", PC="fail", findings=(announced,), **racy),
            *(make.trial(s, LV="error", reasons={"LV": "no worker"}) for s in "ab"),
            complete=False,
            notes=("install more",),
        )
    )
    assert text.count("EO broke") == text.count("no worker") == 1
    assert (
        "EO broke: twice (also in 1 more trial)\n"
        "      resume-conformance run --target acme/sync --scenario steady\n"
    ) in text
    assert "the draft was lost (announced in its docs; intermittent: 2 of 5 tries)" in text
    for expected in ("acme/sync: acme 1.0", "EO: No call is doubled", "INCOMPLETE", "install more"):
        assert expected in text


@pytest.mark.parametrize("width", [80, 100, 200])
def test_the_widest_matrix_fits_and_loses_nothing(make, width):
    target = "agent-framework/durable-task@agent-framework-core==1.20.0"
    errors = dict.fromkeys(PROPERTIES, "error")
    text = plain(
        make.results(*(make.trial(f"{n}", target, rerun="", **errors) for n in range(40))), width
    )
    matrix = text.split("\n\n")[1].partition("PC: ")[0]
    assert max(map(len, text.splitlines())) <= min(width, 100)
    assert matrix.count("error") == matrix.count("40/40") == 7
    assert "".join(re.findall(r"^\S+", matrix, re.MULTILINE)) == f"target{target}"


def test_a_crowded_row_keeps_to_one_line(make):
    verdicts = dict.fromkeys(PROPERTIES, "unknown") | dict.fromkeys(("PC", "EO", "CO"), "fail")
    trials = (make.trial(f"{n}", "agent-framework/durable-task", **verdicts) for n in range(40))
    text = plain(make.results(*trials))
    assert text.split("\n\n")[1].splitlines()[1].count("40/40") == 7
    assert "? (unknown)" in text


def test_each_piece_of_advice_is_given_once(make):
    findings = tuple(Finding(name, "redone", "redone", advice="Use sync.") for name in ("PC", "EO"))
    text = plain(make.results(make.trial(PC="fail", EO="fail", findings=findings)))
    assert text.count("Use sync.") == 1


@pytest.mark.parametrize("render", [plain, render_markdown])
def test_a_row_that_is_all_unsupported_says_why(make, render):
    refused = make.trial("a", EO="unsupported", reasons={"EO": "it has no store"})
    assert "every trial is unsupported: it has no store" in render(make.results(refused))
    assert "it has no store" not in render(make.results(refused, make.trial("b", EO="pass")))


def test_colour_is_used_only_if_asked_for(make):
    results = make.results(make.trial(EO="fail"))
    assert "\x1b[" in summary(results, width=100, color=True)
    assert "\x1b" not in plain(results)


def test_hostile_text_stays_text_in_the_terminal(hostile, make, explained):
    for text in (
        plain(hostile),
        explained(hostile),
        compare.describe(compare.diff(make.results(), hostile)),
        against.describe(against.split(hostile, hostile.targets[0].id)),
    ):
        assert not ACTIVE_CHARACTERS.search(text)
        assert r"[bold]\x1b[2J" in text
    commands = "\n".join(annotations(hostile, None)).splitlines()
    assert [command.split()[0] for command in commands] == ["::error", "::warning"]


def test_hostile_text_stays_text_in_markdown(hostile):
    html = MarkdownIt().enable("table").render(render_markdown(hostile))
    assert not {"img", "script", "a"} & set(re.findall(r"<(\w+)", html))
    page = ElementTree.fromstring(f"<page>{html.replace('<br>', '')}</page>")
    cells = ["".join(cell.itertext()) for cell in page.iter("td")]
    name = printable(hostile.targets[0].id)
    assert cells[0] == name
    assert cells[4:] == [name, f"{name} {name}", "❌ fail 1/1", "⚠️ error 1/1"]
    assert [code.text for code in page.iter("code")] == [name]


def test_hostile_text_stays_text_in_files(hostile, tmp_path):
    write_reports(hostile, tmp_path)
    name = printable(hostile.targets[0].id)
    assert ElementTree.parse(tmp_path / "junit.xml").find(".//testcase").get("name") == name
    [badge] = tmp_path.glob("badges/*.svg")
    assert ElementTree.parse(badge).find(".//{*}text").text == f"resume: {name}"
    assert printable(load_results(tmp_path).trials[0].target) == name


def test_markdown_fits_a_comment_and_keeps_every_row(make):
    trials = (make.trial(target=f"acme/{n}", EO="fail", code="x" * 900) for n in range(200))
    text = render_markdown(make.results(*trials))
    assert len(text) < 65_536
    assert text.count("fail 1/1") == 200
    assert "more targets, see `index.html`" in text


def test_junit_has_a_case_for_each_trial_and_shows_an_incomplete_run(make):
    verdicts = ("pass", "fail", "error", "unknown", "unsupported")
    trials = [make.trial(verdict, EO=verdict) for verdict in verdicts]
    root = ElementTree.fromstring(render_junit(make.results(*trials, complete=False)))
    assert {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")} == {
        "pass": [],
        "fail": ["failure"],
        "error": ["error"],
        "unknown": ["skipped"],
        "unsupported": ["skipped"],
        "run": ["error"],
    }
    assert [root.get(n) for n in ("tests", "failures", "errors", "skipped")] == list("6122")
    assert root.find(".//failure").get("message") == "EO: EO broke: twice"


@pytest.mark.parametrize(
    ("verdicts", "complete", "message"),
    [
        ({"PC": "fail", "EO": "fail", "LV": "pass"}, True, "fails PC EO"),
        ({"EO": "pass", "FD": "unsupported"}, True, "passes 1 of 7"),
        ({"EO": "pass", "RD": "unknown"}, True, "passes 1 of 7, 1 unknown"),
        ({"EO": "pass", "LV": "error"}, True, "error"),
        ({"FD": "unsupported"}, True, "not judged"),
        ({"EO": "pass"}, False, "incomplete"),
    ],
)
def test_a_badge_claims_no_more_than_was_seen(make, verdicts, complete, message):
    files = dict(badge_files(make.results(make.trial(**verdicts), complete=complete)))
    assert json.loads(files["acme_sync.json"])["message"] == message
    assert f">{message}</text>".encode() in files["acme_sync.svg"]


@settings(derandomize=True, database=None, deadline=None, max_examples=50)
@given(st.sets(st.text("aA/_.@=-é", max_size=4), min_size=20))
def test_badge_names_are_safe_and_distinct(ids):
    ids |= {"a/b", "a_b", "A/b", "../../x", "a/b@a==1", "a/b@a>=1", "x" * 999}
    names = set(map(badge_name, ids))
    assert len(names) == len(ids)
    assert all(re.fullmatch(r"[a-z0-9-][a-z0-9._-]{0,130}", name) for name in names)
