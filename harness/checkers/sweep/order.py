"""Whether effects came in an order that a clean run allows."""

from collections.abc import Iterator
from itertools import combinations
from typing import TypeAlias

from resume_conformance.harness.checkers.sweep.calls import Call, Calls
from resume_conformance.harness.checkers.sweep.causes import finding
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, named
from resume_conformance.reports.history import Requested
from resume_conformance.reports.results import Finding

_Firsts: TypeAlias = dict[Call, Requested]


def overtaken(run: SweepTrace, calls: Calls) -> Iterator[tuple[Call, Call]]:
    """Pairs of calls of which the first comes first in every clean run, and second in this one.

    Parallel calls are no such pair: a clean run in which the first was held has them both ways."""
    clean = [calls.firsts(trace) for trace in calls.runs]
    firsts: _Firsts = {c: r for c, r in calls.firsts(run).items() if not run.rule(r).any_order}
    if list(firsts) == [call for call in clean[0] if call in firsts]:
        return
    for early, late in combinations(firsts, 2):
        both = [each for each in clean if early in each and late in each]
        if both and all(each[late].applied < each[early].seq for each in both):
            yield late, early


def reordered(run: SweepTrace, calls: Calls) -> Iterator[Finding]:
    for late, early in overtaken(run, calls):
        firsts = calls.firsts(run)
        what = (
            f"{named(firsts[early], calls.title(early))} took effect before {calls.title(late)}, "
            "which a clean run finishes first"
        )
        events = (run.fired, firsts[early].applied, firsts[late].applied)
        yield finding("reordered", what, *events, call=early.label)
        return
