"""Harms, causes and the three answers, and how the terminal gives them."""

import json
import shlex
from pathlib import Path
from typing import get_args

import pytest
from msgspec.structs import replace
from support import command

from resume_conformance.harness.cli.main import main
from resume_conformance.reports.digest import violations_of
from resume_conformance.reports.harm import HARMS
from resume_conformance.reports.history import Event
from resume_conformance.reports.markdown import render_markdown
from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.questions import answers_of
from resume_conformance.reports.results import Cause, Finding, Harm
from resume_conformance.reports.results_file import load_results
from resume_conformance.reports.service_log import repeated_effects, request_fates
from resume_conformance.reports.terminal import summary

RELEASED = Path(__file__).parent.parent / "released" / "format-1"
LATE_SAVE = Cause(
    "late-save",
    "It saves too late",
    "Save at once.",
    "https://docs.invalid/a",
    workaround="acme/ok",
)


def history(*words):
    """Each word is `kind` or `kind:detail`, where the detail is a key or a kind of fault."""
    parts = (word.partition(":") for word in ("plan", *words))
    return tuple(
        Event(seq, kind, "", "p", "charge", detail={"key": more, "kind": more} if more else {})
        for seq, (kind, _, more) in enumerate(parts)
    )


def answers(results, target="acme/sync"):
    return answers_of(rows_of(results))[target]


def caused(make, *more):
    findings = (
        Finding("PC", "step-repeated", "ran again", cause=LATE_SAVE.id),
        Finding("EO", "effect-doubled", "2 charges", cause=LATE_SAVE.id),
    )
    failing = make.trial(PC="fail", EO="fail", findings=findings, history=history("kill"))
    results = make.results(*more, failing)
    targets = (
        replace(target, causes=(LATE_SAVE,), user_must=("Flush the store.",))
        if target.id == "acme/sync"
        else replace(target, workaround_for="acme/sync")
        for target in results.targets
    )
    return replace(results, targets=tuple(targets))


def test_every_harm_has_its_words():
    assert tuple(HARMS) == get_args(Harm)


def test_a_run_stores_the_harm_of_each_finding(real_run):
    stored = json.loads((real_run.folder / "resume-report/results.json").read_text())
    harms = {f["code"]: f["harm"] for trial in stored["trials"] for f in trial["findings"]}
    assert all(harms.values())
    assert (harms["effect-doubled"], harms["refused"]) == ("twice", "lost")


def test_format_1_gets_its_harms_from_its_codes():
    files = (load_results(RELEASED / name) for name in ("results.json", "sweep-results.json"))
    assert {f.code: f.harm for r in files for trial in r.trials for f in trial.findings} == {
        "fork-answer-ignored": "unapproved",
        "effect-doubled": "twice",
        "no-key": "twice",
        "consumed-twice": "repeated-request",
        "step-repeated": "repeated-work",
    }


def test_findings_are_grouped_by_cause_and_sorted_by_harm(make):
    tuple_ = make.trial("a", CV="fail", code="value-changed")
    results = caused(make, tuple_, make.trial("b", CO="fail", code="answer-strayed"))
    violations = violations_of(results.trials, results.targets)
    assert [(v.harm, v.properties) for v in violations] == [
        ("unapproved", ["CO"]),
        ("twice", ["PC", "EO"]),
        ("changed-data", ["CV"]),
    ]
    assert (violations[1].cause, violations[1].finding.message) == (LATE_SAVE, "2 charges")


def test_a_rewind_and_a_new_run_start_the_count_of_effects_again():
    once = ("request:k", "effect")
    assert not repeated_effects(history("snapshot", *once, "rewind", *once, "plan", *once))
    assert len(repeated_effects(history(*once, "snapshot", "rewind", *once))) == 1


def test_a_racer_whose_request_waited_beside_the_winners_was_stopped_by_its_key():
    plan, first, second, effect = history("request:k", "request:k", "effect")
    events = (plan, replace(first, process="racer"), second, effect)
    assert list(request_fates(events).values()) == ["deduplicated", "applied"]


def test_each_request_has_a_fate():
    events = history("request:k", "kill", "request:k", "effect", "request:k", "request:other")
    assert list(request_fates(events).values()) == [
        "dropped",
        "applied",
        "deduplicated",
        "not applied",
    ]


@pytest.mark.parametrize(
    ("verdicts", "events", "brief"),
    [
        ({"EO": "pass"}, "request:k effect kill", "no"),
        ({"EO": "pass"}, "request:k effect kill request:k", "if keys are ignored"),
        ({"EO": "pass"}, "request:k effect", "not judged: not run"),
        ({"CV": "pass"}, "effect kill effect", "YES on crash"),
        ({"CV": "pass"}, "effect outcome kill effect", "YES on pause"),
        ({"CV": "pass"}, "effect kill fault:erase effect", "YES on bad store"),
        ({"CV": "pass"}, "effect fault:brand-new effect", "YES on fault"),
        ({"CV": "pass"}, "effect effect kill", "YES with no fault"),
        ({"EO": "unknown", "LV": "fail"}, "kill", "not judged: run lost"),
        ({"EO": "error"}, "kill", "not judged: errors"),
        ({"EO": "unsupported"}, "", "not judged: no API"),
    ],
)
def test_whether_it_charges_twice_comes_with_its_condition(make, verdicts, events, brief):
    trial = make.trial(code="refused", history=history(*events.split()), **verdicts)
    assert answers(make.results(trial))[0].brief == brief


def test_a_sweep_may_call_one_route_many_times(make):
    trial = make.trial("a", "sweep/program", EO="unknown", history=history("effect", "effect"))
    assert answers(make.results(trial), "sweep/program")[0].kind == "unjudged"


def test_a_few_unjudged_trials_are_counted_beside_a_no(make):
    trials = [make.trial(f"{n}", EO="pass" if n else "unknown") for n in range(4)]
    sentence = "No. Not seen in 3 trials; 1 more could not be judged."
    assert answers(make.results(*trials))[0].sentence == sentence
    assert answers(make.results(*trials[:3]))[0].kind == "unjudged"


def test_a_workaround_is_named_only_if_it_removes_every_cause(make):
    twice = answers(caused(make))[0]
    assert (twice.by_design, twice.workarounds) == (True, ("acme/ok",))
    other = make.trial("b", EO="fail", code="effect-doubled", history=history("kill"))
    twice = answers(caused(make, other))[0]
    assert (twice.by_design, twice.workarounds) == (False, ())
    assert answers(caused(make, replace(other, target="acme/ok")))[0].workarounds == ()


def test_a_workaround_is_never_shown_as_the_framework(make):
    results = caused(make, make.trial(target="acme/ok", EO="pass"))
    lines = summary(results, width=100, color=False).splitlines()
    assert lines[1].startswith("acme/sync ")
    assert "YES on crash *+" in lines[1]
    assert sum(line.startswith("acme/ok (workaround) ") for line in lines) == 2
    assert render_markdown(results).count("| acme/ok (our workaround for acme/sync) |") == 2


def test_a_default_run_fits_80_lines(real_run, many_rows):
    own = summary(real_run.results, width=100, color=False)
    assert own in real_run.stdout
    around = real_run.stdout.replace(own, "").splitlines()
    assert around[0].endswith("90% 100%"), "one line of progress, however many trials"
    notes = ("a/b was left out; not installed: pip install b",) * 5
    text = summary(replace(many_rows, notes=notes), width=100, color=False)
    lines = [*around, *text.splitlines()]
    assert len(many_rows.targets) == 24
    assert len(lines) <= 80
    assert max(map(len, lines)) <= 100
    assert "Charges twice?" in text.splitlines()[0]
    assert text.endswith("resume-conformance explain TARGET\n")


def test_a_rerun_command_leaves_its_report_alone(real_run):
    report = real_run.folder / "resume-report"
    before = (report / "results.json").read_bytes()
    trial = next(trial for trial in real_run.results.trials if trial.findings)
    command(*shlex.split(trial.rerun)[1:], cwd=real_run.folder)
    assert (report / "results.json").read_bytes() == before
    assert [again.verdicts for again in load_results(report / "rerun").trials] == [trial.verdicts]


def test_a_long_command_is_continued_outside_its_quotes(make):
    words = ["sweep", "--start", f"python {'x' * 70} --fast it's", "--out", "a --b"]
    text = summary(
        make.results(make.trial(EO="fail", rerun=shlex.join(words))), width=60, color=False
    )
    assert shlex.split(text[text.index("sweep") :].replace("\\\n", "")) == words


def test_explain_reads_the_last_results(real_run, monkeypatch, capsys):
    monkeypatch.chdir(real_run.folder)
    monkeypatch.setenv("COLUMNS", "100")
    assert main(["explain", "Control/Effect-Replay"]) == 0
    text = capsys.readouterr().out
    assert "Can it charge twice?\n  Yes, after a crash." in text
    assert text.index("Does it twice") < text.index("Redoes finished work")
    assert "Advice, not proved: " in text
    assert "linear/kill-during-call \\\n        --out resume-report/rerun\n" in text
    assert "control/refuses" not in text
    assert main(["explain", "control/refuse"]) == 2
    assert "Did you mean control/refuses?" in capsys.readouterr().err


def test_an_answer_names_both_faults_if_it_took_two(make):
    def headline(*histories):
        trials = (
            make.trial(str(n), EO="fail", code="effect-doubled", history=history(*words))
            for n, words in enumerate(histories)
        )
        return answers(make.results(*trials))[0].headline

    both = ("fault:write-error", "kill:kill-during-call")
    assert headline(both) == "Yes, after an exception and then a crash"
    assert headline(both, ["fault:exception"]) == "Yes, after an exception"
    assert headline(["fault:recover-finished"]) == "Yes, after a recovery of a finished run"


def test_explain_gives_a_cause_its_workaround_and_its_sources(make, explained):
    text = explained(caused(make))
    for expected in (
        "Does it twice (PC EO): It saves too late",
        "Workaround, proved by acme/ok: Save at once.",
        "Its docs: https://docs.invalid/a",
        "you would have to as well\n  Flush the store.",
    ):
        assert expected in text


def test_a_default_run_names_the_targets_that_it_leaves_out(tmp_path):
    done = command("run", "--scenario=linear/clean", "-k", "reference/sqlite", cwd=tmp_path)
    left_out = done.output.partition("Not run by default: ")[2]
    assert "crewai/crew" in left_out or "crewai was left out" in done.output
    assert "resume-conformance run --target NAME" in left_out
    assert "control/" not in left_out
