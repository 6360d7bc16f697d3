"""What a history shows at the mock service, whatever its scenario judges."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from resume_conformance.reports.history import Event

# A request that is `deduplicated` was stopped by its key alone. One that is `dropped` never got
# to be applied, because its caller was killed.
Fate: TypeAlias = Literal["applied", "deduplicated", "dropped", "not applied"]


def repeated_effects(history: Sequence[Event]) -> list[tuple[Event, Event]]:
    """Each effect of a call that had one already, with that first one. It cannot be used on a
    sweep, whose program may rightly call one route many times."""
    found = []
    for run in _runs(history):
        first: dict[tuple[str, int], Event] = {}
        for effect in (event for event in run if event.kind == "effect"):
            earlier = first.setdefault((effect.step, effect.round), effect)
            if earlier is not effect:
                found.append((earlier, effect))
    return found


def request_fates(history: Sequence[Event]) -> dict[int, Fate]:
    """By the `seq` of each request."""
    fates: dict[int, Fate] = {}
    for run in _runs(history):
        applied: set[tuple[str, str]] = set()
        latest: dict[tuple[str, str], Event] = {}
        in_flight: dict[str, Event] = {}
        for event in run:
            before = in_flight.pop(event.process, None)
            if event.kind == "request":
                latest[event.process, event.step] = in_flight[event.process] = event
                again = event.detail.get("key") and _call(event) in applied
                fates[event.seq] = "deduplicated" if again else "not applied"
            elif event.kind == "effect" and (request := latest.get((event.process, event.step))):
                # Racers' requests may all arrive before the first is applied.
                for other in in_flight.values():
                    if other.detail.get("key") and _call(other) == _call(request):
                        fates[other.seq] = "deduplicated"
                fates[request.seq] = "applied"
                applied.add(_call(request))
            elif event.kind == "kill" and before and fates[before.seq] == "not applied":
                fates[before.seq] = "dropped"
    return fates


def _call(request: Event) -> tuple[str, str]:
    return request.step, str(request.detail.get("key"))


def _runs(history: Sequence[Event]) -> Iterator[list[Event]]:
    """Each stretch that one service saw. A rewind takes the service back to the snapshot. A fork
    is meant to make its calls again, so it counts as a run of its own."""
    run: list[Event] = []
    saved: list[Event] = []
    for event in history:
        forks = event.kind == "spawn" and event.process.startswith("fork")
        if event.kind == "snapshot":
            saved = run.copy()
        elif event.kind in ("plan", "rewind") or forks:
            yield run
            run = saved.copy() if event.kind == "rewind" else []
        run.append(event)
    yield run
