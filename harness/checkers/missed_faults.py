"""Faults that rely on the adapter, and that left no sign of having happened. They never pass."""

from resume_conformance.harness.checkers.liveness import finished_correctly
from resume_conformance.harness.checkers.prefix import lost_state
from resume_conformance.harness.checkers.trace import Trace, visit
from resume_conformance.reports.history import Entered, Faulted, Returned, Wrote
from resume_conformance.scenarios.faults import LAGS


def missed_fault(trace: Trace) -> str:
    """Why the run proves nothing, if so."""
    # The other faults on writes fire only at a write, so their absence shows by itself.
    # A lag from the start may leave every write unfinished, and the run then cannot finish.
    lags = LAGS if trace.end.status == "finished" else ("lagging-store",)
    if trace.faults(*lags) and not trace.of(Wrote):
        return (
            "no write to the store was marked, so none could be held back. Either the framework "
            "had saved nothing yet, or a write lacks `with run.writing():`"
        )
    for harm in trace.of(Faulted):
        if harm.store_unchanged and _went_on_as_usual(trace, harm):
            method = "erase_store" if harm.kind == "erase" else "damage_store"
            return (
                f"{method} changed nothing in run.store, and the run went on as usual, so the "
                "store may not have been harmed. Check that it commits, and finds the newest data"
            )
    return ""


def _went_on_as_usual(trace: Trace, harm: Faulted) -> bool:
    """A store on a server shows its harm only by a refusal, or by a step that runs again."""
    done = {visit(event) for event in trace.of(Returned) if event.seq < harm.seq}
    again = any(
        e.seq > harm.seq and visit(e) in done and not trace.asks(e) for e in trace.of(Entered)
    )
    return finished_correctly(trace) and not again and not any(lost_state(trace))
