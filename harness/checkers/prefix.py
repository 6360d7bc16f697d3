"""PC, prefix continuation."""

from collections.abc import Iterator

from resume_conformance.harness.checkers.agents import lost_results
from resume_conformance.harness.checkers.judgement import Judgement, conclude, unfinished, violation
from resume_conformance.harness.checkers.progress import repeats, unsettled
from resume_conformance.harness.checkers.trace import Trace, is_odd, visit
from resume_conformance.reports.history import Entered, Returned
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.graph.links import Visit
from resume_conformance.scenarios.graph.state import EXTRA, VALUE


def prefix_continuation(trace: Trace) -> Judgement:
    """After a settled kill, an exception or a pause, no finished step is entered again, and
    later steps see what finished steps wrote. Entering a question again is lawful."""
    doubt = unfinished(trace)
    if any(map(unsettled, trace.events)):
        doubt = doubt or "a worker was not settled, so its store may lawfully lack finished steps"
    return conclude([*_repeated_steps(trace), *lost_state(trace)], doubt)


def _repeated_steps(trace: Trace) -> Iterator[Finding]:
    # The model answers a new message with its last words.
    lawful = trace.workflow.turns[-1].name if trace.faults("message-after-end") else ""
    again = [(by, e) for by, e in repeats(trace, Entered) if not trace.asks(e) and e.step != lawful]
    if again:
        finished_by, first = again[0]
        *others, last = dict.fromkeys(event.step for _, event in again)
        steps = f"{', '.join(others)} and {last}" if others else last
        what = f"{steps} ran again, though already finished"
        yield violation(trace, "step-repeated", what, finished_by, first)


def lost_state(trace: Trace) -> Iterator[Finding]:
    if trace.workflow.turns:
        yield from lost_results(trace, contested=False)
        return
    returns: dict[Visit, Returned] = {}
    for event in trace.events:
        if isinstance(event, Returned):
            returns[visit(event)] = event
        elif isinstance(event, Entered) and event.seq not in trace.contested:
            for field, writer in _writers(trace, event, returns).items():
                # In a loop, a parallel branch may have overwritten it in the next round.
                newer = returns.get((writer.step, writer.round + 1), writer)
                lawful = [e.update[field] for e in (writer, newer)]
                if event.state.get(field) not in lawful:
                    what = f"{event.step} did not see the {field} that {writer.step} had written"
                    yield violation(trace, "state-lost", what, writer, event)


def _writers(trace: Trace, entry: Entered, returns: dict[Visit, Returned]) -> dict[str, Returned]:
    """The return that last wrote each field before an entry. What checkpoint validity judges
    is left out."""
    writers: dict[str, Returned] = {}
    for earlier in trace.ancestors(visit(entry)):
        if writer := returns.get(earlier):
            for field, value in writer.update.items():
                if field not in (VALUE, EXTRA) and not is_odd(value):
                    writers.setdefault(field, writer)
    return writers
