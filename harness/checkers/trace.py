"""One run of a history, with the facts that the rules share."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from resume_conformance.reports.history import Event, EventKind
from resume_conformance.scenarios.graph.links import Visit, ancestors, dependencies
from resume_conformance.scenarios.graph.state import Prompt
from resume_conformance.scenarios.scenario import Scenario

_RIVAL_ROLES = ("racer", "duplicate")


def visit(event: Event) -> Visit:
    return event.step, event.round


def is_odd(value: Any) -> bool:
    """Whether a value in a recorded state was not what its field declares."""
    return isinstance(value, dict)


class Fork(NamedTuple):
    spawn: Event
    requests: list[Event]
    end: Event


class Trace:
    """`events` stop where the run is first forked, and `forks` has the rest."""

    def __init__(self, events: Sequence[Event]) -> None:
        plan, *rest = events
        self.scenario = Scenario.from_data(plan.detail["scenario"])
        self.workflow = self.scenario.workflow
        self.before = dependencies(self.workflow)
        self.is_unharmed = plan.detail["role"] == "twin"
        self.fired = {event.detail["fault"] for event in rest if "fault" in event.detail}
        branches: list[list[Event]] = [[]]
        for event in rest:
            if event.detail.get("role") == "fork":
                branches.append([])
            branches[-1].append(event)
        self.events, *forked = branches
        # An executor outlives its fork, so the end is not always the last event.
        self.forks = [Fork(f[0], _of(f, "request"), _of(f, "end")[0]) for f in forked]

    def of(self, kind: EventKind) -> list[Event]:
        return _of(self.events, kind)

    @property
    def end(self) -> Event:
        """How the run first came to its end."""
        return self.of("end")[0]

    def faults(self, *kinds: str) -> list[Event]:
        return [event for event in self.events if event.detail.get("kind") in kinds]

    @cached_property
    def strikes(self) -> list[Event]:
        """The faults that struck a process at work."""
        return [event for event in self.events if "fault" in event.detail and event.process]

    def asks(self, event: Event) -> bool:
        return bool(self.workflow.steps[event.step].asks)

    def asker(self, question: str, round_: int) -> Visit:
        return self.workflow.askers[question].name, round_

    def ancestors(self, of: Visit) -> Iterator[Visit]:
        return ancestors(self.before, of)

    @cached_property
    def contested(self) -> dict[int, Event]:
        """The events that follow a duplicate or racing reply, up to the next ordinary process.
        Each is mapped, by its `seq`, to the spawn of that reply."""
        found, rival = {}, None
        for event in self.events:
            if event.kind == "spawn":
                rival = event if event.detail["role"] in _RIVAL_ROLES else None
            elif rival:
                found[event.seq] = rival
        return found

    def cause(self, event: Event) -> Event | None:
        """The fault or pause that led to an event."""
        earlier = [e for e in self.events if e.seq < event.seq and "cause" in e.detail]
        if rival := self.contested.get(event.seq):
            # A late reply is on record as a fault only once it is over.
            late = [e for e in self.faults("late-reply") if self.contested.get(e.seq) is rival]
            earlier = late or earlier
        # A pause has no `kind`. A fault on a parked run says more than the pauses that follow it.
        faults = [e for e in earlier if "kind" in e.detail]
        if faults and not faults[-1].process:
            return faults[-1]
        return earlier[-1] if earlier else None


def answered(spawn: Event) -> Prompt:
    """The question that a reply's process was started to answer."""
    return Prompt.parse(spawn.detail["prompt"])


def _of(events: Sequence[Event], kind: EventKind) -> list[Event]:
    return [event for event in events if event.kind == kind]


def traces(history: Sequence[Event]) -> list[Trace]:
    """The runs of a history. Each copy of a store is a run of its own, sharing what came before."""
    runs: list[list[Event]] = []
    shared: list[Event] = []
    for event in history:
        if event.kind == "plan":
            runs.append([])
        elif event.kind == "rewind":
            runs.append(list(shared))
        runs[-1].append(event)
        if event.kind == "snapshot":
            shared = list(runs[-1])
    return [Trace(events) for events in runs]
