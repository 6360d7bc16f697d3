"""One run of a sweep, with the facts that the rules share."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from msgspec.structs import replace

from resume_conformance.harness.checkers.sweep.rules import Rule, Rules
from resume_conformance.reports.history import (
    WITHOUT_IDS,
    Disturbed,
    Ended,
    Event,
    Killed,
    Planned,
    Requested,
    Spawned,
    TypedEvent,
)

E = TypeVar("E", bound=TypedEvent)
_NO_RULE = Rule()


class SweepTrace:
    """Its `requests` lack the fields that their routes let vary. `fired` is the `seq` of the first
    of its `faults`, or 0."""

    def __init__(self, events: Sequence[TypedEvent], rules: Rules) -> None:
        self.events, self.rules = events, rules
        self.plan = self.of(Planned)[0]
        self._requests = {r.seq: self._without_varying(r) for r in self.of(Requested)}
        self.requests = list(self._requests.values())
        self.applied = [r for r in self.requests if r.applied and r.treated_as == "effect"]
        self.struck = self.request(self.plan.struck)
        self.faults = [event for event in self.of(Disturbed) if event.kind]
        self.fired = self.faults[0].seq if self.faults else 0
        self.crashed = any(isinstance(fault, Killed) for fault in self.faults)
        self.rejected = self.plan.answers == ("reject",)

    def of(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def request(self, seq: int) -> Requested | None:
        return self._requests.get(seq)

    def rule(self, request: Requested) -> Rule:
        return self.rules.routes[request.route - 1] if request.route else _NO_RULE

    def history(self) -> tuple[Event, ...]:
        return tuple(event.stored() for event in self.events)

    def spawned(self, role: str) -> int:
        """The `seq` at which a process with this role first began, or 0."""
        return next((spawn.seq for spawn in self.of(Spawned) if spawn.role == role), 0)

    def was_cut_off(self, effect: Requested) -> bool:
        """Whether a fault came before the program could be known to have saved this call: it had
        no answer, or had not gone on to another call or command."""
        fault = next((fault.seq for fault in self.faults if fault.seq > effect.seq), 0)
        went_on = any(
            isinstance(e, Requested | Spawned) for e in self.events[effect.applied : fault]
        )
        return bool(fault) and self.plan.role != "parked" and not (effect.answered and went_on)

    @cached_property
    def effects(self) -> list[Requested]:
        """Without those that a fault cut off on a route where one may then be repeated."""
        excused = {effect.seq for effect in self.excused}
        return [effect for effect in self.applied if effect.seq not in excused]

    @cached_property
    def excused(self) -> list[Requested]:
        alike: dict[tuple[str | None, ...], list[Requested]] = {}
        for effect in (effect for effect in self.applied if self.rule(effect).may_repeat):
            # The repeat of a mail has the same recipient, though perhaps another text.
            same = (effect.step, effect.shape.get("to"), effect.shape.get(":path"))
            alike.setdefault(same, []).append(effect)
        return [
            effect
            for effects in alike.values()
            for effect, later in pairwise(effects)
            if self.was_cut_off(effect)
            and any(effect.seq < fault.seq < later.seq for fault in self.faults)
        ]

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

    def _without_varying(self, request: Requested) -> Requested:
        if not (rule := self.rule(request)).varies:
            return request
        kept = {
            name for name in request.shape if not rule.lets_vary(name.removesuffix(WITHOUT_IDS))
        }
        return replace(
            request,
            fields={
                name: value for name, value in request.fields.items() if not rule.lets_vary(name)
            },
            shape={name: value for name, value in request.shape.items() if name in kept},
            ids={name: ids for name, ids in request.ids.items() if name in kept},
        )


def named(request: Requested, title: str = "") -> str:
    """The call, with the line of the program that made it if that is known."""
    return (title or request.step) + (f" at {request.site}" if request.site else "")
