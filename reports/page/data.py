"""What the page's script is given. Every string in it is ready to be shown as text."""

from collections import defaultdict
from typing import Any, TypeAlias

from msgspec import Raw

from resume_conformance.reports.digest import (
    cause_of,
    group_of,
    stopped_by,
    trial_marks,
    verdict_of,
)
from resume_conformance.reports.files import encode_json
from resume_conformance.reports.harm import HARMS, harm_of, rank, unjudged_doubles
from resume_conformance.reports.matrix import MEANINGS, PLAINLY, Row, framework_of, is_sweep
from resume_conformance.reports.page.events import as_text, event_rows
from resume_conformance.reports.questions import Answer
from resume_conformance.reports.results import PROPERTIES, Cause, Finding, Property, Trial
from resume_conformance.reports.text import counted, is_web_address, printable

# A point of a sweep may have a finding and a note for each of hundreds of calls.
MOST_OF_A_KIND = 12

# The targets that pass, by framework, scenario and property.
_Passing: TypeAlias = dict[tuple[str, str, Property], list[str]]


def page_data(rows: list[Row], answers: dict[str, list[Answer]]) -> dict[str, Any]:
    passing: _Passing = defaultdict(list)
    for row in rows:
        for trial in () if row.target.workaround_for else row.trials:
            for name, verdict in trial.verdicts.items():
                if verdict == "pass":
                    passing[framework_of(trial.target), trial.scenario, name].append(trial.target)
    return {
        "properties": PROPERTIES,
        "plainly": PLAINLY,
        "meanings": MEANINGS,
        "harms": HARMS,
        "targets": [_target(row, answers[row.target.id], passing) for row in rows],
    }


def _lines(text: str) -> str:
    return "\n".join(map(printable, text.split("\n")))


def _pairs(mapping: dict[str, Any]) -> list[tuple[str, str]]:
    return [(printable(key), _lines(as_text(value))) for key, value in mapping.items()]


def _target(row: Row, answers: list[Answer], passing: _Passing) -> dict[str, Any]:
    target = row.target
    causes = {group_of(f): cause_of(f, target) for t in reversed(row.trials) for f in t.findings}
    return {
        "id": printable(target.id),
        "framework": printable(framework_of(target.id)),
        "remark": printable(row.remark),
        "isSweep": is_sweep(target.id),
        "summary": printable(target.summary),
        "versions": _pairs(target.versions),
        "calls": _pairs(target.calls),
        "settings": _pairs(target.settings),
        "notes": list(map(printable, target.notes)),
        "userMust": list(map(printable, target.user_must)),
        "answers": list(map(_answer, answers)),
        "causes": [_cause(group, cause) for group, cause in causes.items()],
        "cells": {name: [cell.verdict, cell.share] for name, cell in row.cells.items()},
        "trials": [_trial(trial, causes, passing) for trial in row.trials],
    }


def _answer(answer: Answer) -> dict[str, Any]:
    return {
        "harm": answer.question.harm,
        "question": answer.question.text,
        "kind": answer.kind,
        "sentence": printable(answer.sentence),
        "scenarios": [printable(trial.scenario) for trial in answer.trials],
    }


def _cause(group: str, cause: Cause) -> dict[str, Any]:
    sources = {
        "Announced in the framework's docs": cause.announced,
        "Reported to the framework": cause.upstream_report,
        "Reproduced with the framework alone": cause.reproduction,
        "Since": cause.since,
    }
    return {
        "id": printable(group),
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
        "summary": printable(trial.summary),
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
