"""One run of a history, with the facts that the rules share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from resume_conformance.reports.history import (
    Copied,
    Disturbed,
    Ended,
    Event,
    Planned,
    Requested,
    Rewound,
    Spawned,
    Stopped,
    TypedEvent,
    typed,
)
from resume_conformance.scenarios.graph.links import Visit, ancestors, dependencies
from resume_conformance.scenarios.graph.state import Prompt
from resume_conformance.scenarios.scenario import Scenario

E = TypeVar("E", bound=TypedEvent)
_RIVAL_ROLES = ("racer", "duplicate")


def visit(event: TypedEvent) -> Visit:
    return event.step, event.round


def is_odd(value: Any) -> bool:
    """Whether a value in a recorded state was not what its field declares."""
    return isinstance(value, dict)


class Fork(NamedTuple):
    spawn: Spawned
    requests: list[Requested]
    end: Stopped
    events: list[TypedEvent]


class Trace:
    """`events` stop where the run is first forked, and `forks` has the rest."""

    def __init__(self, events: Sequence[TypedEvent]) -> None:
        plan, *rest = events
        assert isinstance(plan, Planned)
        self.scenario = Scenario.from_data(plan.scenario)
        self.workflow = self.scenario.workflow
        self.before = dependencies(self.workflow)
        self.is_unharmed = plan.role == "twin"
        self.fired = {event.fault for event in _of(rest, Disturbed)}
        branches: list[list[TypedEvent]] = [[]]
        for event in rest:
            if isinstance(event, Spawned) and event.role == "fork":
                branches.append([])
            branches[-1].append(event)
        self.events, *forked = branches
        # An executor outlives its fork, so the end is not always the last event.
        self.forks = [
            Fork(_of(f, Spawned)[0], _of(f, Requested), _of(f, Ended)[0], f) for f in forked
        ]

    def of(self, kind: type[E]) -> list[E]:
        return _of(self.events, kind)

    @property
    def end(self) -> Ended:
        """How the run first came to its end."""
        return self.of(Ended)[0]

    def faults(self, *kinds: str) -> list[Disturbed]:
        return [event for event in self.of(Disturbed) if event.kind in kinds]

    @cached_property
    def strikes(self) -> list[Disturbed]:
        """The faults that struck a process at work."""
        return [e for e in self.of(Disturbed) if e.fault is not None and e.process]

    def asks(self, event: TypedEvent) -> bool:
        return bool(self.workflow.steps[event.step].asks)

    @cached_property
    def optional(self) -> set[str]:
        """An agent's steps that need not be entered: those that only stand for an approval, the
        calls that got a no, and after a no the last words."""
        if not self.workflow.turns:
            return set()
        answers = (pair for spawn in self.of(Spawned) for pair in spawn.decisions.items())
        refused = {Prompt.parse(order).question for order, approved in answers if not approved}
        last_words = {self.workflow.turns[-1].name} if refused else set()
        return {step.name for step in self.workflow.askers.values()} | refused | last_words

    def asker(self, question: str, round_: int) -> Visit:
        return self.workflow.askers[question].name, round_

    def ancestors(self, of: Visit) -> Iterator[Visit]:
        return ancestors(self.before, of)

    @cached_property
    def contested(self) -> dict[int, Spawned]:
        """The events that follow a duplicate or racing reply, up to the next ordinary process.
        Each is mapped, by its `seq`, to the spawn of that reply."""
        found, rival = {}, None
        for event in self.events:
            if isinstance(event, Spawned):
                rival = event if event.role in _RIVAL_ROLES else None
            elif rival:
                found[event.seq] = rival
        return found

    def cause(self, event: TypedEvent) -> Disturbed | None:
        """The fault or pause that led to an event."""
        earlier = [e for e in self.of(Disturbed) if e.seq < event.seq and e.cause]
        if rival := self.contested.get(event.seq):
            # A late reply is on record as a fault only once it is over.
            late = [e for e in self.faults("late-reply") if self.contested.get(e.seq) is rival]
            earlier = late or earlier
        # A pause has no `kind`. A fault on a parked run says more than the pauses that follow it.
        faults = [e for e in earlier if e.kind]
        if faults and not faults[-1].process:
            return faults[-1]
        return earlier[-1] if earlier else None


def answered(spawn: Spawned) -> Prompt:
    """The question that a reply's process was started to answer."""
    return Prompt.parse(spawn.prompt)


def _of(events: Sequence[TypedEvent], kind: type[E]) -> list[E]:
    return [event for event in events if isinstance(event, kind)]


def traces(history: Sequence[Event]) -> list[Trace]:
    """The runs of a history. Each copy of a store is a run of its own, sharing what came before."""
    runs: list[list[TypedEvent]] = []
    shared: list[TypedEvent] = []
    for event in typed(history):
        if isinstance(event, Planned):
            runs.append([])
        elif isinstance(event, Rewound):
            runs.append(list(shared))
        runs[-1].append(event)
        if isinstance(event, Copied):
            shared = list(runs[-1])
    return [Trace(events) for events in runs]
