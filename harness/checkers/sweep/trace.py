"""One run of a sweep, with the facts that the rules share."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeVar

from resume_conformance.reports.codes import SWEEP_CODES
from resume_conformance.reports.history import (
    Disturbed,
    Ended,
    Event,
    Killed,
    Planned,
    Requested,
    Spawned,
    TypedEvent,
)
from resume_conformance.reports.results import Finding

E = TypeVar("E", bound=TypedEvent)


class SweepTrace:
    """`fired` is the `seq` of its kill or planned error, or 0."""

    def __init__(self, events: Sequence[TypedEvent]) -> None:
        self.events = events
        self.plan = self.of(Planned)[0]
        self.requests = self.of(Requested)
        self._applied = [r for r in self.requests if r.applied and r.treated_as == "effect"]
        self.struck = self.request(self.plan.struck)
        self.fired = next((e.seq for e in self.of(Disturbed) if e.kind or isinstance(e, Killed)), 0)
        self.rejected = self.plan.answers == ("reject",)

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def request(self, seq: int) -> Requested | None:
        return event if isinstance(event := self.events[seq], Requested) else None

    def history(self) -> tuple[Event, ...]:
        return tuple(event.stored() for event in self.events)

    def spawned(self, role: str) -> int:
        """The `seq` at which a process with this role first began, or 0."""
        return next((spawn.seq for spawn in self.of(Spawned) if spawn.role == role), 0)

    @cached_property
    def effects(self) -> list[Requested]:
        """Without those that the fault cut off on a route where one may then be repeated."""
        excused = {effect.seq for effect in self.excused}
        return [effect for effect in self._applied if effect.seq not in excused]

    @cached_property
    def excused(self) -> list[Requested]:
        return list(filter(self._is_excused, self._applied))

    @cached_property
    def issuers(self) -> dict[str, Requested]:
        """The request whose response first held each id."""
        return {id_: request for request in reversed(self.requests) for id_ in request.issued}

    @property
    def answered(self) -> bool:
        return any(spawn.round for spawn in self.of(Spawned))

    @property
    def end(self) -> Ended:
        return self.of(Ended)[0]

    @property
    def finished(self) -> bool:
        return any(end.status == "finished" for end in self.of(Ended))

    def _is_excused(self, effect: Requested) -> bool:
        if (
            not effect.repeatable_after_crash
            or self.plan.role == "parked"
            or effect.seq > self.fired
        ):
            return False
        # Until it goes on to another call or another command, it may not have noted this one.
        between = self.events[effect.applied : self.fired]
        cut_off = not effect.answered or not any(
            isinstance(e, Requested | Spawned) for e in between
        )
        # The repeat of a mail has the same sender and recipient, though perhaps another text.
        same = {name: effect.shape[name] for name in ("to", ":path") if name in effect.shape}
        later = (r for r in self._applied if r.seq > self.fired and r.step == effect.step)
        return cut_off and any(same.items() <= repeat.shape.items() for repeat in later)


def finding(code: str, message: str, *events: int) -> Finding:
    known = SWEEP_CODES[code]
    return Finding(known.property, code, message, tuple(sorted(set(events) - {0})), known.advice)


def named(request: Requested, title: str = "") -> str:
    """The call, with the line of the program that made it if that is known."""
    return (title or request.step) + (f" at {request.site}" if request.site else "")
