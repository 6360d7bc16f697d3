"""Turns a run into the trial that a report shows."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.rules import (
    faults_against,
    faults_of_any_run,
    listed,
)
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.reports.history import Killed, Reported
from resume_conformance.reports.results import Finding, Property, Trial, Verdict
from resume_conformance.reports.text import counted

TARGET = "sweep/program"


def judged(run: SweepTrace, calls: Calls) -> Trial:
    if doubt := _unfired(run):
        return unjudged(run, "unknown", doubt)
    names: list[Property] = ["EO", "LV"]
    if any(name.startswith("reply") for name in run.processes):
        names.insert(1, "CO")
    verdicts: dict[Property, Verdict] = dict.fromkeys(names, "pass" if run.finished else "unknown")
    findings = [*faults_of_any_run(run), *faults_against(run, calls)]
    trial = _trial(run, verdicts, "the run did not get to its end", findings)
    return replace(trial, notes=tuple(_notes(run, calls)))


def unjudged(run: SweepTrace, verdict: Verdict, reason: str) -> Trial:
    """A run that cannot be compared with the clean one may still show a fault of its own."""
    return _trial(run, {"EO": verdict, "LV": verdict}, reason, faults_of_any_run(run))


def failure_of(run: SweepTrace) -> str:
    process = run.last
    output = process.output
    shown = f"Its output ends:\n{output}" if output else "It printed nothing."
    return f"{process.process} {process.status} ({process.error}). {shown}"


def _trial(
    run: SweepTrace, verdicts: dict[Property, Verdict], reason: str, findings: Iterable[Finding]
) -> Trial:
    distinct = {finding.message: finding for finding in findings}.values()
    for finding in distinct:
        verdicts[finding.property] = "fail"
    events = run.events
    return Trial(
        TARGET,
        run.plan.point,
        verdicts,
        tuple(distinct),
        reasons={name: reason for name, v in verdicts.items() if v not in ("pass", "fail")},
        summary=run.plan.text,
        requests=dict(Counter(request.step for request in run.requests)),
        effects=dict(Counter(request.step for request in run.requests if request.applied)),
        failed_tries=int(bool(distinct)),
        seconds=events[-1].at,
        history=tuple(event.stored() for event in events),
    )


def _unfired(run: SweepTrace) -> str:
    """Why the run proves nothing, if its fault never struck."""
    kills = run.plan.role in ("before", "after")
    if kills and not run.killed_at:
        if run.struck:
            return "the kill never fired: the program ended without waiting for the response"
        why = "the run made no such call this time." if run.finished else failure_of(run)
        return f"the kill never fired: {why}"
    if not kills and not run.processes & {"reply again", "reply 2"}:
        return f"the second answer was never given: {failure_of(run)}"
    return ""


def _notes(run: SweepTrace, calls: Calls) -> Iterator[str]:
    again = {r.step for r in run.requests if (first := run.request(r.repeats)) and first.answered}
    for label in sorted(again):
        yield f"{label} was sent again after it had finished. Only its key stopped a repeat."
    due = Counter(r.step for c in calls.all for r in c.requests if r.treated_as == "repeatable")
    spent = Counter(r.step for r in run.requests if r.applied and r.treated_as == "repeatable")
    for label, count in (spent - due).items():
        yield f"Cost: {counted(count, 'more call')} to {label} than in a clean run."
    for call, effects in calls.assign(run.effects).items():
        if call and (fields := {name for effect in effects for name in call.changed_in(effect)}):
            yield f"{call.label} differed from the clean runs in {listed(fields)}."
    if not all(kill.settled for kill in run.of(Killed)):
        yield "The program never came to rest, so what it had saved by the kill may vary."
    for process in run.of(Reported):
        if process.status == "finished" and process.left_behind:
            yield f"{process.process} left other processes running, and they were killed."
