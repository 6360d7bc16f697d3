"""RD, recovery determinism."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from resume_conformance.harness.checkers.judgement import (
    Judgement,
    conclude,
    ending,
    finding,
    unfinished,
)
from resume_conformance.harness.checkers.trace import E, Trace, visit
from resume_conformance.reports.history import Copied, Entered, Returned
from resume_conformance.scenarios.graph.links import Visit
from resume_conformance.scenarios.graph.state import TOKEN


class _Conduct(NamedTuple):
    visits: list[Visit]
    status: str
    state: str


def recovery_determinism(copies: Sequence[Trace]) -> Judgement:
    """Copies of a store enter the same steps and end in the same state, fresh tokens aside.
    The order of steps is left to the other rules, since that of parallel ones is free."""
    first = copies[0]
    if len(copies) < 2:
        return conclude([], unfinished(first) or "the store was never copied")
    ours = _conduct(first)
    for other in copies[1:]:
        if (theirs := _conduct(other)) != ours:
            how = "ended in different states"
            if (ours.visits, ours.status) != (theirs.visits, theirs.status):
                how = f"went different ways: one {_told(first)}; the other {_told(other)}"
            events = (_copied(first), first.end.seq, other.end.seq)
            message = f"two copies of one store {how}"
            return conclude([finding("copies-differ", message, *events)])
    return conclude([], "" if ours.status == "finished" else f"each copy {ending(first.end)}")


def _conduct(copy: Trace) -> _Conduct:
    state = json.dumps(copy.end.state, sort_keys=True)
    for event in _since_copied(copy, Returned):
        if token := event.update.get(TOKEN):
            state = state.replace(token, "a fresh token")
    visits = sorted(map(visit, _since_copied(copy, Entered)))
    return _Conduct(visits, copy.end.status, state)


def _told(copy: Trace) -> str:
    steps = ", ".join(entry.step for entry in _since_copied(copy, Entered)) or "nothing"
    return f"ran {steps} and {ending(copy.end)}"


def _copied(copy: Trace) -> int:
    return copy.of(Copied)[0].seq


def _since_copied(copy: Trace, kind: type[E]) -> list[E]:
    return [event for event in copy.of(kind) if event.seq > _copied(copy)]
