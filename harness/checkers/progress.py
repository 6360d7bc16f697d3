"""Which steps were finished, and which of those ran again."""

from collections import defaultdict
from collections.abc import Iterator

from resume_conformance.harness.checkers.trace import Trace, answered, visit
from resume_conformance.reports.history import (
    Disturbed,
    Entered,
    Killed,
    Reported,
    Returned,
    Stopped,
    TypedEvent,
)
from resume_conformance.scenarios.faults import EXCEPTIONS, kinds_of
from resume_conformance.scenarios.graph.links import Visit

_TIMING = kinds_of("timing")


def finished_steps(trace: Trace) -> dict[Visit, TypedEvent]:
    """Each finished step, with the first event that showed it finished: the entry of a step
    that depends on it, or its process coming to rest after it had returned."""
    finished: dict[Visit, TypedEvent] = {}
    entered: set[Visit] = set()
    returned: dict[str, list[Visit]] = defaultdict(list)
    for event in trace.events:
        shown: list[Visit] = []
        if isinstance(event, Entered):
            entered.add(visit(event))
            # The route of a switch that was not taken precedes its merge too, but never ran.
            shown = [v for v in trace.before.get(visit(event), ()) if v in entered]
        elif isinstance(event, Returned) and not trace.asks(event):
            returned[event.process].append(visit(event))
        elif _at_rest(event):
            shown = returned[event.process]
        finished = dict.fromkeys(shown, event) | finished
    return finished


def _at_rest(event: TypedEvent) -> bool:
    if isinstance(event, Stopped):
        return event.status in ("parked", "finished")
    return isinstance(event, Disturbed) and bool(event.quiet)


def unsettled(event: TypedEvent) -> bool:
    """Whether, from this event on, the store may lawfully lack steps that are finished."""
    return isinstance(event, Disturbed) and (event.kind in _TIMING or event.settled is False)


def repeats(trace: Trace, kind: type[TypedEvent]) -> Iterator[tuple[TypedEvent, TypedEvent]]:
    """Each entry or request of a step that was finished at an earlier settled kill, exception
    or pause, after the event that showed it finished."""
    finished = finished_steps(trace)
    trusted, stop = True, None
    for event in trace.events:
        trusted = trusted and not unsettled(event)
        if isinstance(event, kind):
            by = finished.get(visit(event))
            if by and stop and by.seq <= stop.seq and not _left_to_answers(trace, event):
                yield by, event
        elif trusted and _stops(event):
            stop = event


def _stops(event: TypedEvent) -> bool:
    return isinstance(event, Killed | Reported) or (
        isinstance(event, Disturbed) and event.kind in EXCEPTIONS
    )


def _left_to_answers(trace: Trace, event: TypedEvent) -> bool:
    """Once a duplicate or a racer has got past its question, what it repeats from there on is
    a second consumption, which is for CO."""
    rival = trace.contested.get(event.seq)
    if rival is None:
        return False
    asker = trace.asker(*answered(rival)[:2])
    entries = (e for e in trace.of(Entered) if trace.contested.get(e.seq) is rival)
    got_past = any(asker in trace.before.get(visit(entry), ()) for entry in entries)
    return got_past and visit(event) not in trace.ancestors(asker)
