"""The points of a sweep: each is one run, with one fault."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from resume_conformance.harness.checkers.sweep.calls import Call, Calls
from resume_conformance.harness.mock.content import digest
from resume_conformance.reports.history import Requested


@dataclass(frozen=True)
class Point:
    """A kill strikes the request at `index` among those of `call`."""

    id: str
    summary: str
    fault: Literal["", "before", "after", "duplicate", "race"] = ""
    call: Call | None = None
    index: int = 0


_LONGEST_NAME = 80
CLEAN = Point("clean", "A run with no fault")
_OF_REPLIES = [
    Point("reply/duplicate", "The answer comes again after the run has ended", "duplicate"),
    Point("reply/race", "Two processes give the answer at once", "race"),
]


def points_of(
    calls: Calls, shapes: Mapping[int, Mapping[str, str]], replies: bool, hide: Callable[[str], str]
) -> list[Point]:
    """`shapes` are the first clean run's values, as digests would give each sweep other ids."""
    made: list[tuple[Requested, Call, int]] = [
        (request, call, index) for call in calls.all for index, request in enumerate(call.requests)
    ]
    points, taken = [], set[str]()
    for request, call, index in sorted(made, key=lambda entry: entry[0].seq):
        words = hide(call.label)[:_LONGEST_NAME]
        if call.telling is not None:
            words += " " + digest(repr([(n, shapes[request.seq][n]) for n in call.telling]))[:4]
        stem = re.sub(r"[\W_]+", "-", words.lower()).strip("-")
        name, number = stem, 1
        while name in taken:
            name = f"{stem}.{(number := number + 1)}"
        taken.add(name)
        title = calls.title(call, index)
        summary = f"Killed when {title} has arrived and is not applied"
        points.append(Point(f"{name}/before", summary, "before", call, index))
        # Nothing is applied for a read, so a second kill would find the same state.
        if request.treated_as != "read":
            summary = f"Killed when {title} is applied and not answered"
            points.append(Point(f"{name}/after", summary, "after", call, index))
    return points + (_OF_REPLIES if replies else [])
