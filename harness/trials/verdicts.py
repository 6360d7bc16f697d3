"""Turns histories into the trials that results hold."""

from collections import Counter
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

import resume_conformance
from resume_conformance.adapters.api import Unsupported
from resume_conformance.adapters.target import Target
from resume_conformance.harness.checkers.judge import judge, judged_properties
from resume_conformance.harness.checkers.notes import call_id, delivery, notes
from resume_conformance.harness.checkers.trace import traces
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.trials.causes import known_cause
from resume_conformance.reports.codes import TRIAL_CODES
from resume_conformance.reports.history import Event, EventKind
from resume_conformance.reports.results import Finding, Trial, Verdict
from resume_conformance.scenarios.scenario import Scenario


def judged(target: Target, scenario: Scenario, history: Sequence[Event]) -> Trial:
    judgements = judge(history)
    first = traces(history)[0]
    one_run = list(takewhile(lambda e: e.kind not in ("plan", "rewind"), history[1:]))

    def counts(kind: EventKind) -> dict[str, int]:
        return dict(Counter(event.step for event in one_run if event.kind == kind))

    findings = [finding for j in judgements.values() for finding in j.findings]
    return Trial(
        target.id,
        scenario.id,
        {name: j.verdict for name, j in judgements.items()},
        findings=tuple(_advised(finding, target, scenario, history) for finding in findings),
        reasons={name: j.reason for name, j in judgements.items() if j.verdict == "unknown"},
        notes=notes(first),
        summary=scenario.summary,
        entries=counts("enter"),
        requests=counts("request"),
        effects=counts("effect"),
        delivery=delivery(first),
        call_id=call_id(first),
        failed_tries=int(bool(findings)),
        history=tuple(history),
    )


def unjudged(
    target: Target,
    scenario: Scenario,
    problem: TrialError | Unsupported,
    redact: Redactor,
    history: Sequence[Event] = (),
) -> Trial:
    verdict: Verdict = "unsupported" if isinstance(problem, Unsupported) else "error"
    properties = judged_properties(scenario)
    return Trial(
        target.id,
        scenario.id,
        dict.fromkeys(properties, verdict),
        reasons=dict.fromkeys(properties, redact(str(problem))),
        summary=scenario.summary,
        history=tuple(history) if verdict == "error" else (),
    )


def _advised(
    finding: Finding, target: Target, scenario: Scenario, history: Sequence[Event]
) -> Finding:
    if known := known_cause(target, scenario, finding, history):
        return replace(finding, advice=known.advice, announced=known.announced, cause=known.id)
    advice = TRIAL_CODES[finding.code].advice
    return replace(finding, advice=advice if scenario.faults else suspecting(target, advice))


def suspecting(target: Target, text: str) -> str:
    """For what went wrong with no fault. Our own adapters are known to get such runs right."""
    if target.factory.startswith(("resume_conformance.", f"{resume_conformance.__path__[0]}/")):
        return text
    return f"No fault was injected, so suspect the adapter first. {text}"
