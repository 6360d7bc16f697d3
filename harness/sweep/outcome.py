"""What a sweep has found, and the results that are made of it."""

import platform
from collections.abc import Iterator
from dataclasses import dataclass, field

import msgspec
from msgspec.structs import replace

from resume_conformance.harness.checkers.sweep import judge
from resume_conformance.harness.checkers.sweep.causes import title_of
from resume_conformance.harness.processes.idle import CAN_SEE_THREADS
from resume_conformance.harness.recording.publish import hidden, hidden_history, results_of
from resume_conformance.harness.sweep import coverage
from resume_conformance.harness.sweep.discovery import Branch
from resume_conformance.harness.sweep.faults import FAULTS
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.program.parts import Program
from resume_conformance.reports.results import Cause, Finding, Results, TargetResult, Trial

_NO_PROC = "Without /proc, a program counts as at rest after a quiet period, which is less exact."
# A longer history keeps only the events near its faults and findings, and its ends.
LONGEST_HISTORY, _NEAR = 80, 8
_POINT_TO_EVENTS = ("struck", "applied", "repeats")


@dataclass
class Outcome:
    """`errors` has what failing processes printed, by point. It is never stored."""

    program: Program
    branches: dict[bool, Branch] = field(default_factory=dict)
    points: list[Point] = field(default_factory=list)
    trials: dict[str, Trial] = field(default_factory=dict)
    errors: dict[str, dict[str, str]] = field(default_factory=dict)
    sampled: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def results(self) -> Results:
        program, redact = self.program, self.program.redact
        causes: dict[str, Cause] = {}
        trials = [hidden(trial, redact) for trial in self._with_causes(causes)]
        in_python = any(part.kind == "function" for part in program.parts.values())
        clean_runs = (run for branch in self.branches.values() for run in branch.calls.runs)
        row = TargetResult(
            judge.TARGET,
            versions={"python": platform.python_version()} if in_python else {},
            summary="Your program, with a fault at each of its calls and writes",
            calls={name: redact(part.shown) for name, part in program.parts.items()},
            settings=msgspec.json.decode(redact(msgspec.json.encode(program.rules).decode())),
            notes=tuple(map(redact, [*self.notes, *([] if CAN_SEE_THREADS else [_NO_PROC])])),
            causes=tuple(replace(cause, advice=redact(cause.advice)) for cause in causes.values()),
            clean_runs=tuple(hidden_history(run.history(), redact) for run in clean_runs),
            checked=tuple(coverage.checked(self)),
            not_checked=tuple(map(redact, coverage.not_checked(self))),
            left_out=tuple(self.left_out),
        )
        return results_of([row], trials, complete=0 < len(trials) == len(self.points))

    def _with_causes(self, causes: dict[str, Cause]) -> Iterator[Trial]:
        """Harm that a plain fault shows keeps that cause everywhere. Harm that takes a particular
        fault has that fault's."""
        done = [(point, self.trials[point.id]) for point in self.points if point.id in self.trials]
        plain = {
            (finding.code, finding.call): finding
            for point, trial in reversed(done)
            for finding in trial.findings
            if not (point.fault and point.fault.cause)
        }

        def explained(point: Point, finding: Finding) -> Finding:
            cause = Cause(finding.cause, title_of(finding.cause), finding.advice)
            if point.fault and (own := point.fault.cause) and finding.code != "connection-blocked":
                if same := plain.get((finding.code, finding.call)):
                    cause = Cause(same.cause, title_of(same.cause), same.advice)
                else:
                    cause = Cause(next(f.name for f in FAULTS if f.cause is own), *own)
            causes[cause.id] = cause
            return replace(finding, cause=cause.id, advice=cause.advice)

        for point, trial in done:
            yield replace(trial, findings=tuple(explained(point, f) for f in trial.findings))


def trimmed(trial: Trial) -> Trial:
    """Each point repeats most of the clean run, so results would grow with its length squared."""
    history = trial.history
    if len(history) <= LONGEST_HISTORY:
        return trial
    marks = {event.seq for event in history if event.kind in ("kill", "fault", "end")}
    marks |= {seq for finding in trial.findings[:_NEAR] for seq in finding.events}
    near = {seq + step for seq in marks for step in range(-_NEAR, _NEAR + 1)}
    kept = [e for e in history if e.seq in near or e.kind not in ("request", "effect", "write")]
    place = {event.seq: number for number, event in enumerate(kept)}
    events = []
    for event in kept:
        moved = {
            name: place.get(event.detail[name], 0)
            for name in _POINT_TO_EVENTS
            if name in event.detail
        }
        events.append(replace(event, seq=place[event.seq], detail=event.detail | moved))
    findings = (
        replace(f, events=tuple(place[seq] for seq in f.events if seq in place))
        for f in trial.findings
    )
    note = "Its history keeps only the calls near the fault and the findings."
    return replace(
        trial, history=tuple(events), findings=tuple(findings), notes=(*trial.notes, note)
    )
