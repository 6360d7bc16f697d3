"""One run of a sweep, with the facts that the rules share."""

from collections.abc import Sequence
from typing import TypeVar

from resume_conformance.reports.history import (
    Ended,
    Killed,
    Planned,
    Reported,
    Requested,
    Spawned,
    TypedEvent,
)

E = TypeVar("E", bound=TypedEvent)


class SweepTrace:
    def __init__(self, events: Sequence[TypedEvent]) -> None:
        self.events = events
        self.plan = self.of(Planned)[0]
        self.requests = self.of(Requested)
        self.effects = [r for r in self.requests if r.applied and r.treated_as == "effect"]
        self.struck = self.request(self.plan.struck)
        self.killed_at = next((kill.seq for kill in self.of(Killed)), 0)
        self.processes = {spawn.process for spawn in self.of(Spawned)}

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def request(self, seq: int) -> Requested | None:
        return event if isinstance(event := self.events[seq], Requested) else None

    @property
    def last(self) -> Reported:
        """The outcome with which the run's user is left."""
        process = self.of(Ended)[0].process
        return next(outcome for outcome in self.of(Reported) if outcome.process == process)

    @property
    def finished(self) -> bool:
        return any(end.status == "finished" for end in self.of(Ended))
