"""What the page's script is given. Every string in it is ready to be shown as text."""

import re
from collections import defaultdict
from typing import Any, TypeAlias

from msgspec import Raw

from resume_conformance.reports.digest import (
    Violation,
    group_of,
    stopped_by,
    trial_marks,
    verdict_of,
    violations_of,
)
from resume_conformance.reports.files import encode_json
from resume_conformance.reports.frameworks import Framework
from resume_conformance.reports.harm import HARMS, harm_of, rank, unjudged_doubles
from resume_conformance.reports.matrix import (
    MEANINGS,
    PLAINLY,
    Row,
    framework_of,
    is_own_program,
    is_parked,
    is_sweep,
)
from resume_conformance.reports.own_program import call_of, some_calls
from resume_conformance.reports.page.events import as_text, event_rows
from resume_conformance.reports.questions import QUESTIONS, Answer, answers_of
from resume_conformance.reports.results import PROPERTIES, Cause, Finding, Property, Trial
from resume_conformance.reports.shipped_code import recipes_of, shipped_code
from resume_conformance.reports.standing import Problem, Said, Standing
from resume_conformance.reports.text import counted, is_web_address, printable

# A point of a sweep may have a finding and a note for each of hundreds of calls.
MOST_OF_A_KIND = 12
MOST_EXAMPLES = 3

# The targets that pass, by framework, scenario and property.
_Passing: TypeAlias = dict[tuple[str, str, Property], list[str]]


def page_data(rows: list[Row], frameworks: list[Framework]) -> dict[str, Any]:
    passing: _Passing = defaultdict(list)
    for row in rows:
        for trial in () if row.target.workaround_for else row.trials:
            for name, verdict in trial.verdicts.items():
                if verdict == "pass":
                    passing[framework_of(trial.target), trial.scenario, name].append(trial.target)
    answers = answers_of(rows)
    ran = {row.target.id: _ran_here(row, answers[row.target.id], passing) for row in rows}
    standings = [(f, standing) for f in frameworks for standing in f.set_ups]
    paths = [path for _, s in standings for path in recipes_of(s)]
    paths += (problem.cause.reproduction for _, s in standings for problem in s.problems)
    return {
        "properties": PROPERTIES,
        "plainly": PLAINLY,
        "meanings": MEANINGS,
        "harms": HARMS,
        "questions": QUESTIONS,
        "frameworks": list(map(_framework, frameworks)),
        "targets": [_target(s, f) | ran.get(s.id, {}) for f, s in standings],
        "code": {path: code for path in dict.fromkeys(paths) if (code := shipped_code(path))},
    }


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _pairs(mapping: dict[str, Any]) -> list[tuple[str, str]]:
    return [(printable(key), _lines(as_text(value))) for key, value in mapping.items()]


def _framework(framework: Framework) -> dict[str, Any]:
    return {
        "id": printable(framework.id),
        "name": printable(framework.name),
        "isOurs": framework.is_ours,
        "asItComes": printable(framework.as_it_comes.id),
        "best": printable(framework.best.id),
        "causes": [
            {
                "id": printable(cause.example.cause.id),
                "affects": [printable(standing.id) for standing, _ in cause.affects],
            }
            for cause in framework.causes
        ],
    }


def _target(standing: Standing, framework: Framework) -> dict[str, Any]:
    return {
        "id": printable(standing.id),
        "framework": printable(framework.id),
        "remark": printable(standing.remark),
        "isOwn": is_own_program(standing.id),
        "isParked": is_parked(standing.id),
        "published": bool(standing.published),
        "caveat": printable(standing.caveat),
        "summary": printable(standing.summary),
        "inWords": printable(framework.in_words(standing)),
        "versions": _pairs(standing.versions),
        "calls": _pairs(standing.calls),
        "userMust": list(map(printable, standing.user_must)),
        "recipes": recipes_of(standing),
        "answers": list(map(_answer, standing.answers)),
        "causes": list(map(_cause, standing.problems)),
        "verdicts": [(printable(name), given) for name, given in standing.verdicts.items()],
        **{empty: [] for empty in ("settings", "notes", "cells", "trials", "behind", "examples")},
    }


def _ran_here(row: Row, answers: list[Answer], passing: _Passing) -> dict[str, Any]:
    target = row.target
    violations = violations_of(row.trials, [target])
    causes = {violation.cause.id: violation.cause for violation in violations}
    return {
        "settings": _pairs(target.settings),
        "notes": list(map(printable, target.notes)),
        "cells": [(name, cell.verdict, cell.share) for name, cell in row.cells.items()],
        "trials": [_trial(trial, causes, passing) for trial in row.trials],
        "behind": [[printable(trial.scenario) for trial in answer.trials] for answer in answers],
        "examples": list(map(_swept_calls, violations)) if is_sweep(target.id) else [],
    }


def _swept_calls(violation: Violation) -> dict[str, Any]:
    """One cause may strike several calls, and each of those needs mending."""
    firsts: dict[str, tuple[str, str]] = {}
    for finding, trial in ((violation.finding, violation.trial), *violation.found):
        shown = printable(trial.scenario), printable(finding.message)
        firsts.setdefault(call_of(finding, trial), shown)
    return {"calls": printable(some_calls([*firsts])), "shown": [*firsts.values()][:MOST_EXAMPLES]}


def _answer(answer: Said) -> dict[str, Any]:
    return {
        "kind": answer.kind,
        "headline": answer.headline,
        "sentence": printable(answer.sentence),
        "asked": f"{answer.asked} judged",
    }


def _cause(problem: Problem) -> dict[str, Any]:
    cause = problem.cause
    sources = {
        "Announced in the framework's docs": cause.announced,
        "Reported to the framework": cause.upstream_report,
        "Since": cause.since,
    }
    return {
        "id": printable(cause.id),
        "harms": problem.harms,
        "message": printable(problem.message),
        "scenarios": list(map(printable, problem.scenarios)),
        "marks": problem.marks,
        "rerun": printable(problem.rerun),
        "reproduction": printable(cause.reproduction),
        "title": printable(cause.title),
        "advice": printable(cause.advice),
        "workaround": printable(cause.workaround),
        "sources": [(k, printable(v), is_web_address(v)) for k, v in sources.items() if v],
    }


def _trial(trial: Trial, causes: dict[str, Cause], passing: _Passing) -> dict[str, Any]:
    counts = (trial.entries, trial.requests, trial.effects)
    steps = dict.fromkeys(step for count in counts for step in count)
    findings = _worst_findings(trial)
    notes = list(trial.notes[:MOST_OF_A_KIND])
    for noun, more in (
        ("more finding", len(trial.findings) - len(findings)),
        ("more note", len(trial.notes) - len(notes)),
    ):
        notes += [f"results.json has {counted(more, noun)}."] if more else []
    doubles = unjudged_doubles(trial)
    doubled = ", ".join(dict.fromkeys(again.step for _, again in doubles))
    stopper = stopped_by(trial)
    return {
        "scenario": printable(trial.scenario),
        "summary": printable(_summary(trial)),
        "verdict": verdict_of(trial),
        "verdicts": {name: trial.verdicts[name] for name in PROPERTIES if name in trial.verdicts},
        "findings": [_finding(f, trial, causes[group_of(f)], passing) for f in findings],
        "unjudged": {
            "message": printable(f"{doubled} took effect twice, and no verdict here covers that."),
            "events": [event.seq for pair in doubles for event in pair],
        }
        if doubles
        else None,
        "stoppedBy": printable(group_of(stopper)) if stopper else None,
        "reasons": {name: _lines(reason) for name, reason in trial.reasons.items()},
        "notes": list(map(printable, notes)),
        "marks": trial_marks(trial),
        "counts": [[printable(step), *(count.get(step, 0) for count in counts)] for step in steps],
        "delivery": trial.delivery,
        "tries": trial.tries,
        "rerun": printable(trial.rerun),
        # Encoded now, so that the rows of all trials are never alive at once.
        "history": Raw(encode_json(event_rows(trial, findings))),
    }


def _summary(trial: Trial) -> str:
    """A summary says what was planned, and a run may end before that happens."""
    planned = re.search(r"\bkill(ed)?\b", trial.summary, re.IGNORECASE)
    if planned and all(event.kind != "kill" for event in trial.history):
        instead = "No process was killed" if trial.history else "Nothing was run"
        return f"{instead}. The plan was: {trial.summary}"
    return trial.summary


def _worst_findings(trial: Trial) -> list[Finding]:
    """In the order of their harm. Where there are too many, one of each cause is kept."""
    findings = sorted(trial.findings, key=lambda finding: rank(harm_of(finding, trial)))
    firsts = {group_of(finding): finding for finding in reversed(findings)}
    return [f for i, f in enumerate(findings) if i < MOST_OF_A_KIND or firsts[group_of(f)] is f]


def _finding(finding: Finding, trial: Trial, cause: Cause, passing: _Passing) -> dict[str, Any]:
    siblings = passing.get((framework_of(trial.target), trial.scenario, finding.property), [])
    return {
        "property": finding.property,
        "code": printable(finding.code),
        "cause": printable(group_of(finding)),
        "harm": harm_of(finding, trial),
        "message": printable(finding.message),
        "events": finding.events,
        # Findings of one code may differ in their advice.
        "advice": None if finding.advice in (cause.advice, "") else printable(finding.advice),
        "passesOn": list(map(printable, siblings[:8])),
    }
