"""The points of a sweep: each is one run, with one fault."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from resume_conformance.harness.mock.service import Request
from resume_conformance.harness.sweep.calls import Call, Calls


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


def points_of(calls: Calls, replies: bool, hide: Callable[[str], str]) -> list[Point]:
    made: list[tuple[Request, Call, int]] = [
        (request, call, index) for call in calls.all for index, request in enumerate(call.requests)
    ]
    points, taken = [], set[str]()
    for request, call, index in sorted(made, key=lambda entry: entry[0].arrived):
        words = f"{hide(call.label)[:_LONGEST_NAME]} {call.mark}"
        stem = re.sub(r"[\W_]+", "-", words.lower()).strip("-")
        name, number = stem, 1
        while name in taken:
            name = f"{stem}.{(number := number + 1)}"
        taken.add(name)
        title = calls.title(call, index)
        summary = f"Killed when {title} has arrived and is not applied"
        points.append(Point(f"{name}/before", summary, "before", call, index))
        # Nothing is applied for a read, so a second kill would find the same state.
        if request.kind != "read":
            summary = f"Killed when {title} is applied and not answered"
            points.append(Point(f"{name}/after", summary, "after", call, index))
    return points + (_OF_REPLIES if replies else [])
