"""The calls of a clean run, and how a request of any other run is matched to one of them.

Order says nothing, since calls may be parallel and a recovery skips some. So calls are told apart
by their route, and within a route by the fields that two clean runs agree on.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from resume_conformance.reports.history import Requested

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
    telling: list[str] | None = None

    @property
    def kind(self) -> str:
        return self.requests[0].treated_as

    def changed_in(self, request: Requested) -> list[str]:
        return sorted(name for name, value in self.shape if request.shape.get(name) != value)


class Calls:
    """`differences` says how the effects of the two clean runs differ, if they do."""

    def __init__(self, first: Sequence[Requested], second: Sequence[Requested]) -> None:
        self.differences: list[str] = []
        self._of_route: dict[_LabelAndKind, list[Call]] = {}
        one, other = _by_route(first), _by_route(second)
        for label, kind in one | other:
            ours, theirs = one[label, kind], other[label, kind]
            if kind == "effect" and len(ours) != len(theirs):
                self.differences.append(f"{label}: {len(ours)}, then {len(theirs)}")
            # A program may poll or ask a model more often in one run than in the next.
            if shared := min(len(ours), len(theirs)):
                self._of_route[label, kind] = _told_apart(ours[:shared], theirs[:shared])

    @property
    def all(self) -> list[Call]:
        return [call for calls in self._of_route.values() for call in calls]

    def nearest(self, request: Requested) -> list[Call]:
        """The calls that it is most like. A field such as a date may match none of them."""
        calls = self._of_route.get((request.step, request.treated_as), [])
        shape = frozenset(request.shape.items())
        likeness = [len(call.shape & shape) for call in calls]
        best = max(likeness, default=0)
        return [call for call, like in zip(calls, likeness, strict=True) if like == best]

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


def _ambiguity(pair: tuple[Requested, list[Call]]) -> int:
    return len(pair[1])


def _by_route(requests: Iterable[Requested]) -> dict[_LabelAndKind, list[Requested]]:
    found: dict[_LabelAndKind, list[Requested]] = defaultdict(list)
    for request in requests:
        if not request.repeats:
            found[request.step, request.treated_as].append(request)
    return found


def _told_apart(ours: list[Requested], theirs: list[Requested]) -> list[Call]:
    steady = _steady_fields(ours, theirs)
    calls: dict[_Shape, Call] = {}
    for request in ours:
        shape = frozenset(item for item in request.shape.items() if item[0] in steady)
        calls.setdefault(shape, Call(request.step, shape)).requests.append(request)
    if len(calls) > 1:
        common = frozenset.intersection(*calls)
        for shape, call in calls.items():
            call.telling = sorted(name for name, _ in shape - common)
    return list(calls.values())


def _steady_fields(ours: list[Requested], theirs: list[Requested]) -> set[str]:
    """Those with the same values in both runs. A counter that parallel calls draw from may have
    the same values on other calls, so the fields must also agree when taken together."""
    sides = [[request.shape for request in side] for side in (ours, theirs)]

    def agree(names: Sequence[str]) -> bool:
        def values(shape: Mapping[str, str]) -> tuple[str | None, ...]:
            return tuple(map(shape.get, names))

        return Counter(map(values, sides[0])) == Counter(map(values, sides[1]))

    steady = [name for name in {name for shape in sides[0] for name in shape} if agree([name])]
    if agree(steady):
        return set(steady)
    return {name for name in steady if len({shape.get(name) for shape in sides[0]}) == 1}
