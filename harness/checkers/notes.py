"""What a run shows that is lawful, and that users should still know."""

from collections import Counter
from typing import Literal

from resume_conformance.harness.checkers.trace import Trace, visit
from resume_conformance.reports.history import Entered, Reported, Requested
from resume_conformance.reports.results import CallId
from resume_conformance.scenarios.faults import SIGNALS, STOPS


def delivery(trace: Trace) -> Literal["", "at least once", "at most once"]:
    """What became of a call that had reached the service when its caller was killed."""
    for kill in trace.faults("kill-request-lost", "kill-during-call", "kill-after-call"):
        if any(visit(r) == visit(kill) and r.seq > kill.seq for r in trace.of(Requested)):
            return "at least once"
        if trace.end.status in ("finished", "failed"):
            return "at most once"
    return ""


def call_id(trace: Trace) -> CallId:
    """People use an agent's tool-call id as an idempotency key, which works only if it lasts."""
    for kill in trace.faults("kill-during-call") if trace.workflow.turns else ():
        ids = [entry.state.get("call_id") for entry in trace.of(Entered) if entry.step == kill.step]
        if len(ids) > 1:
            return "not shown" if not all(ids) else "same" if len(set(ids)) == 1 else "changed"
    return ""


def notes(trace: Trace) -> tuple[str, ...]:
    requests = Counter((r.step, r.key) for r in trace.of(Requested))
    found = [
        f"{step} was requested {count} times with one key, so the service must honour that key."
        for (step, _), count in requests.items()
        if count > 1
    ]
    hung = [e.process for e in trace.of(Reported) if e.status == "hung"]
    if hung and trace.end.status != "hung":
        found.append(f"The process {hung[0]} hung, though the run came to an end without it.")
    first = (trace.workflow.first.name, 0)
    if any(visit(e) == first and e.seq in trace.contested for e in trace.of(Entered)):
        found.append("A duplicate or racing reply started the run anew.")
    for signal in trace.faults(*SIGNALS, *STOPS):
        if trace.end.process == signal.process and trace.end.status == "finished":
            found.append("The run finished in spite of the signal, so nothing was recovered.")
    open_at_once = any(len(e.prompts) > 1 for e in trace.of(Reported))
    if trace.scenario.answers_reversed and not open_at_once:
        found.append("Only one question was open at a time, so their order was the framework's.")
    return tuple(found)
