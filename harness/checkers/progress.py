"""Which steps were finished, and which of those ran again."""

from collections import defaultdict
from collections.abc import Iterator

from resume_conformance.harness.checkers.trace import Trace, answered, visit
from resume_conformance.reports.history import Event, EventKind
from resume_conformance.scenarios.faults import UNSETTLING
from resume_conformance.scenarios.graph.links import Visit


def finished_steps(trace: Trace) -> dict[Visit, Event]:
    """Each finished step, with the first event that showed it finished: the entry of a step
    that depends on it, or its process coming to rest after it had returned."""
    finished: dict[Visit, Event] = {}
    entered: set[Visit] = set()
    returned: dict[str, list[Visit]] = defaultdict(list)
    for event in trace.events:
        shown: list[Visit] = []
        if event.kind == "enter":
            entered.add(visit(event))
            # The route of a switch that was not taken precedes its merge too, but never ran.
            shown = [v for v in trace.before.get(visit(event), ()) if v in entered]
        elif event.kind == "return" and not trace.asks(event):
            returned[event.process].append(visit(event))
        elif event.detail.get("quiet") or event.detail.get("status") in ("parked", "finished"):
            shown = returned[event.process]
        finished = dict.fromkeys(shown, event) | finished
    return finished


def unsettled(event: Event) -> bool:
    """Whether, from this event on, the store may lawfully lack steps that are finished."""
    return event.detail.get("kind") in UNSETTLING or event.detail.get("settled") is False


def repeats(trace: Trace, kind: EventKind) -> Iterator[tuple[Event, Event]]:
    """Each entry or request of a step that was finished at an earlier settled kill, exception
    or pause, after the event that showed it finished."""
    finished = finished_steps(trace)
    trusted, stop = True, None
    for event in trace.events:
        trusted = trusted and not unsettled(event)
        if event.kind == kind:
            by = finished.get(visit(event))
            if by and stop and by.seq <= stop.seq and not _left_to_answers(trace, event):
                yield by, event
        elif trusted and _stops(event):
            stop = event


def _stops(event: Event) -> bool:
    return event.kind in ("kill", "outcome") or event.detail.get("kind") == "exception"


def _left_to_answers(trace: Trace, event: Event) -> bool:
    """Once a duplicate or a racer has got past its question, what it repeats from there on is
    a second consumption, which is for CO."""
    rival = trace.contested.get(event.seq)
    if rival is None:
        return False
    asker = trace.asker(*answered(rival)[:2])
    entries = (e for e in trace.of("enter") if trace.contested.get(e.seq) is rival)
    got_past = any(asker in trace.before.get(visit(entry), ()) for entry in entries)
    return got_past and visit(event) not in trace.ancestors(asker)
