"""What a checker returns, and the helpers that word it."""

from collections.abc import Iterable
from dataclasses import dataclass

from resume_conformance.harness.checkers.trace import Trace, visit
from resume_conformance.reports.codes import CODES
from resume_conformance.reports.history import (
    Returned,
    Stopped,
    TypedEvent,
)
from resume_conformance.reports.results import Finding, Verdict
from resume_conformance.scenarios.faults import EXCEPTIONS
from resume_conformance.scenarios.graph.links import Visit


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    reason: str = ""


PASS = Judgement("pass")


def conclude(findings: Iterable[Finding], doubt: str = "") -> Judgement:
    """Fail on any finding, keeping the first of each kind; else pass, unless there is a doubt."""
    distinct: dict[str, Finding] = {}
    for found in findings:
        distinct.setdefault(found.code, found)
    if distinct:
        return Judgement("fail", tuple(distinct.values()))
    return Judgement("unknown", reason=doubt) if doubt else PASS


def violation(trace: Trace, code: str, what: str, *events: TypedEvent) -> Finding:
    """A finding about the last of `events`, in a sentence that begins with what led to it."""
    cause = trace.cause(events[-1])
    message = f"after {cause.cause}, {what}" if cause else what
    involved = {event.seq for event in (*events, cause) if event}
    return finding(code, message, *sorted(involved))


def finding(code: str, message: str, *events: int) -> Finding:
    return Finding(CODES[code].property, code, message, events)


def never(what: str, due: Visit) -> str:
    """A later round is named, since the step did its work in those before."""
    step, round_ = due
    return f"{step} never {what}" + (f" in round {round_ + 1}" if round_ else "")


def refused(end: Stopped) -> bool:
    return end.status in ("raised", "failed")


def unfired(trace: Trace) -> str:
    """Why the run proves nothing, if a fault that was planned never fired."""
    for index, fault in enumerate(trace.scenario.faults):
        if index not in trace.fired:
            return f"the run never got to its fault ({fault}): it {ending(trace.end)}"
    return trace.end.error if trace.end.status == "abandoned" else ""


def unfinished(trace: Trace) -> str:
    """Why the run proves nothing, if it never got to its faults or past them."""
    status = trace.end.status
    if status == "failed" and may_stay_failed(trace):
        # The kill after a failed write is there only for a framework that goes on regardless.
        return "" if trace.faults("write-error") else unfired(trace)
    if (doubt := unfired(trace)) or status == "finished":
        return doubt
    return f"there was nothing to judge, since the run {ending(trace.end)}"


def may_stay_failed(trace: Trace) -> bool:
    """Whether an error may lawfully have ended the run: an exception in a step that never
    returned afterwards, or a bad value, failed write or failed router that no fault followed."""
    last_return = {visit(event): event.seq for event in trace.of(Returned)}
    if any(last_return.get(visit(e), e.seq) <= e.seq for e in trace.faults(*EXCEPTIONS)):
        return True
    return any(
        e.kind in ("invalid-state", "write-error", "router-error") for e in trace.strikes[-1:]
    )


def ending(end: Stopped) -> str:
    error = end.error
    return {
        "finished": "finished",
        "parked": "stayed parked",
        "raised": f"was refused ({error})",
        "failed": f"failed ({error})",
        "hung": f"hung ({error})",
    }.get(end.status, "was cut off")
