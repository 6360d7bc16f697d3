"""The calls of a clean run, and how a request of any other run is matched to one of them.

Order says nothing, since calls may be parallel and a recovery skips some. So calls are told apart
by their route, and within a route by the fields that all clean runs agree on.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.reports.history import WITHOUT_IDS, Requested, Wrote

_Shape: TypeAlias = frozenset[tuple[str, str]]
# One path may serve for reads and for effects, as with GraphQL.
_LabelAndKind: TypeAlias = tuple[str, str]


@dataclass(eq=False)
class Call:
    """A call, or several that cannot be told apart. `requests` are the first clean run's."""

    label: str
    shape: _Shape
    requests: list[Requested] = field(default_factory=list)
    # The fields that set it apart on its route, if the route has other calls.
    set_apart_by: list[str] | None = None

    @property
    def kind(self) -> str:
        return self.requests[0].treated_as


class Calls:
    """`differences` says how the effects of the clean runs differ, if they do. `writes` are those
    that all of them made."""

    def __init__(self, runs: Sequence[SweepTrace]) -> None:
        self.runs = runs
        self.differences: list[str] = []
        self.writes = min((run.of(Wrote) for run in runs), key=len)
        self._of_route: dict[_LabelAndKind, list[Call]] = {}
        self._fields: dict[str, set[str]] = defaultdict(set)
        self._nearest: dict[tuple[_LabelAndKind, _Shape], list[Call]] = {}
        routes = [_by_route(run.requests) for run in runs]
        for label, kind in dict.fromkeys(route for run in routes for route in run):
            sides = [run[label, kind] for run in routes]
            counts = [len(distinct(side, by_shape=True)) for side in sides]
            if kind == "effect" and len(set(counts)) > 1:
                self.differences.append(
                    f"{label}: {', then '.join(map(str, dict.fromkeys(counts)))}"
                )
            elif kind == "effect" and len({min(r.round for r in side) for side in sides}) > 1:
                self.differences.append(
                    f"{label}: before an answer in one, and after it in another"
                )
            self._fields[label].update(name for side in sides for r in side for name in r.shape)
            # A program may poll or ask a model more often in one run than in the next.
            if shared := min(map(len, sides)):
                self._of_route[label, kind] = _told_apart([side[:shared] for side in sides])
        self.all = [call for calls in self._of_route.values() for call in calls]
        self.effects = [call for call in self.all if call.kind == "effect"]
        self._steady = {(call.label, name) for call in self.all for name, _ in call.shape}

    def changed_in(self, call: Call, request: Requested) -> set[str]:
        """The fields that differ from the call's steady ones, and those that it never has."""
        changed = {name for name, value in call.shape if request.shape.get(name) != value}
        added = {
            name
            for name in request.shape.keys() - self._fields[call.label]
            if WITHOUT_IDS not in name
        }
        return {name.removesuffix(WITHOUT_IDS) for name in changed} | added

    def lacking(self, effects: Iterable[Requested], answers: float = math.inf) -> list[Call]:
        """The calls that lack an effect which a clean run has made after so many answers."""
        made = self.assign(effects)
        return [
            call
            for call in self.effects
            if len(distinct(made[call]))
            < len(distinct(r for r in call.requests if r.round <= answers))
        ]

    def firsts(self, run: SweepTrace) -> dict[Call, Requested]:
        """The first effect of each call, in the order in which they were applied."""
        firsts = ((c, made[0]) for c, made in self.assign(run.applied).items() if c and made)
        return dict(sorted(firsts, key=lambda pair: pair[1].applied))

    def nearest(self, request: Requested) -> list[Call]:
        """The calls that it is most like. A field such as a date may match none of them."""
        route = (request.step, request.treated_as)
        shape = frozenset(i for i in request.shape.items() if (request.step, i[0]) in self._steady)
        if (route, shape) not in self._nearest:
            likeness = {call: len(call.shape & shape) for call in self._of_route.get(route, [])}
            best = max(likeness.values(), default=0)
            self._nearest[route, shape] = [c for c, like in likeness.items() if like == best]
        return self._nearest[route, shape]

    def assign(self, requests: Iterable[Requested]) -> dict[Call | None, list[Requested]]:
        """In a tie, a request goes to a call that still lacks one. None has the unknown ones."""
        assigned: dict[Call | None, list[Requested]] = defaultdict(list)
        for request, calls in sorted(((r, self.nearest(r)) for r in requests), key=_ambiguity):
            call = min(calls, key=lambda c: len(assigned[c]) - len(c.requests), default=None)
            assigned[call].append(request)
        for found in assigned.values():
            found.sort(key=lambda request: request.seq)
        return assigned

    def title(self, call: Call, index: int = 0) -> str:
        """Such as `POST /emails (2 of 3)`."""
        calls = self._of_route[call.label, call.kind]
        route = sorted(request.seq for other in calls for request in other.requests)
        place = route.index(call.requests[index].seq) + 1
        return f"{call.label} ({place} of {len(route)})" if len(route) > 1 else call.label


def distinct(requests: Iterable[Requested], by_shape: bool = False) -> list[Requested]:
    """Of the PUTs or DELETEs of one call to one resource, only the first counts. `by_shape` is for
    requests of several calls."""
    found: dict[object, Requested] = {}
    for request in requests:
        alike = (request.resource, *request.shape.values()) if by_shape else request.resource
        found.setdefault(alike if request.resource else request.seq, request)
    return list(found.values())


def _ambiguity(pair: tuple[Requested, list[Call]]) -> int:
    return len(pair[1])


def _by_route(requests: Iterable[Requested]) -> dict[_LabelAndKind, list[Requested]]:
    found: dict[_LabelAndKind, list[Requested]] = defaultdict(list)
    for request in requests:
        if not (request.repeats or (request.treated_as != "read" and not request.applied)):
            found[request.step, request.treated_as].append(request)
    return found


def _told_apart(runs: list[list[Requested]]) -> list[Call]:
    steady = _steady_fields(runs)
    calls: dict[_Shape, Call] = {}
    for request in runs[0]:
        shape = frozenset(item for item in request.shape.items() if item[0] in steady)
        calls.setdefault(shape, Call(request.step, shape)).requests.append(request)
    if len(calls) > 1:
        common = frozenset.intersection(*calls)
        for shape, call in calls.items():
            call.set_apart_by = sorted(
                name for name, _ in shape - common if WITHOUT_IDS not in name
            )
    return list(calls.values())


def _steady_fields(runs: list[list[Requested]]) -> set[str]:
    """Those with the same values in all runs. A counter that parallel calls draw from may have
    the same values on other calls, so the fields must also agree when taken together."""
    sides = [[request.shape for request in side] for side in runs]

    def agree(names: Sequence[str]) -> bool:
        def values(shape: Mapping[str, str]) -> tuple[str | None, ...]:
            return tuple(map(shape.get, names))

        first, *others = (Counter(map(values, side)) for side in sides)
        return all(other == first for other in others)

    steady = [name for name in {name for shape in sides[0] for name in shape} if agree([name])]
    if agree(steady):
        return set(steady)
    return {name for name in steady if len({shape.get(name) for shape in sides[0]}) == 1}
