"""The points of a sweep: each is one run, with one fault."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from resume_conformance.harness.checkers.sweep.calls import Call, Calls
from resume_conformance.harness.mock.content import digest
from resume_conformance.harness.mock.routes import MAIL
from resume_conformance.harness.sweep.program import Program
from resume_conformance.reports.history import Requested, Wrote

AtCall: TypeAlias = Literal["before", "after", "lost-response", "500", "503", "429"]
AtAnswer: TypeAlias = Literal["duplicate", "race", "stale", "parked"]

MAX_WRITES = 24
_LONGEST_NAME = 80
_AT_CALL: dict[AtCall, str] = {
    "before": "Killed when {} has arrived and is not applied",
    "after": "Killed when {} is applied and not answered",
    "lost-response": "{} is applied, and its response is lost",
    "500": "{} is applied, and gets a 500",
    "503": "{} is not applied, and gets a 503",
    "429": "{} is not applied, and gets a 429",
}
_AT_ANSWER: dict[AtAnswer, str] = {
    "parked": "The server is killed while the run waits for {}",
    "duplicate": "{} comes again after the run has ended",
    "stale": "{} comes again while the next question is open",
    "race": "Two processes give {} at once",
}


@dataclass(frozen=True)
class Point:
    """Its fault strikes the request at `index` among those of `call`, or the `write` or the
    `answer` with that number, from 1. If it `rejects`, the run is answered no."""

    id: str
    summary: str
    fault: AtCall | AtAnswer | Literal[""] = ""
    call: Call | None = None
    index: int = 0
    write: int = 0
    answer: int = 0
    rejects: bool = False
    watches_writes: bool = False
    waits_a_minute: bool = False


def clean_point(program: Program, rejects: bool) -> Point:
    point = Point("clean", "A run with no fault", watches_writes=program.options.thorough)
    return _rejecting(point) if rejects else point


def points_of(
    program: Program, calls: Calls, shapes: Mapping[int, Mapping[str, str]], rejects: bool
) -> list[Point]:
    """`shapes` are the first clean run's values, as digests would give each sweep other ids."""
    # Up to the answer, a run that will get a no is the same as one that will get a yes.
    first_round = int(rejects and bool(program.replies))
    points = list(_at_calls(program, calls, shapes, first_round))
    points += _at_answers(program, ["reject"] if rejects else program.replies)
    if program.options.thorough:
        points += _at_writes(calls.writes, first_round)
    return list(map(_rejecting, points)) if rejects else points


def _rejecting(point: Point) -> Point:
    id_ = "reject/" + point.id.removeprefix("reject/")
    return replace(point, id=id_, summary=f"{point.summary}; the answer is no", rejects=True)


def _at_calls(
    program: Program, calls: Calls, shapes: Mapping[int, Mapping[str, str]], first_round: int
) -> Iterator[Point]:
    made = [(r, call, index) for call in calls.all for index, r in enumerate(call.requests)]
    taken = set[str]()
    # The wait is long, and a program tends to make all its keys alike, so one call stands for all.
    hashed = next((r for r in calls.runs[0].effects if r.key_is_digest), None)
    for request, call, index in sorted(made, key=lambda entry: entry[0].seq):
        words = program.redact(call.label)[:_LONGEST_NAME]
        if call.telling is not None:
            words += " " + digest(repr([(n, shapes[request.seq][n]) for n in call.telling]))[:4]
        stem = re.sub(r"[\W_]+", "-", words.lower()).strip("-")
        name, number = stem, 1
        while name in taken:
            name = f"{stem}.{(number := number + 1)}"
        taken.add(name)
        for fault in (
            _faults_for(request, program.options.thorough) if request.round >= first_round else ()
        ):
            summary = _AT_CALL[fault].format(calls.title(call, index))
            waits = program.options.thorough and fault == "after" and request is hashed
            yield Point(f"{name}/{fault}", summary, fault, call, index, waits_a_minute=waits)


def _faults_for(request: Requested, thorough: bool) -> Sequence[AtCall]:
    if request.treated_as == "read":
        # Nothing is applied for a read, so a second kill would find the same state.
        return ("before", "503") if thorough else ("before",)
    if not thorough:
        return ("before", "after")
    return ("before", "after", "lost-response", "503") if request.step == MAIL else list(_AT_CALL)


def _at_answers(program: Program, parts: Sequence[str]) -> Iterator[Point]:
    for number, part in enumerate(parts, 1):
        for fault, summary in _AT_ANSWER.items():
            if (fault != "parked" or "serve" in program.parts) and (
                fault != "stale" or number < len(parts)
            ):
                text = summary.format(f"answer {number}" if len(parts) > 1 else "the answer")
                yield Point(f"{part}/{fault}", text[0].upper() + text[1:], fault, answer=number)


def _at_writes(writes: Sequence[Wrote], first_round: int) -> Iterator[Point]:
    numbers = [n for n, write in enumerate(writes, 1) if write.round >= first_round]
    if len(numbers) > MAX_WRITES:
        numbers = [numbers[n * (len(numbers) - 1) // (MAX_WRITES - 1)] for n in range(MAX_WRITES)]
    faults: tuple[AtCall, ...] = ("before", "after")
    for number in numbers:
        for fault in faults:
            summary = f"Killed {fault} write {number}, where it {writes[number - 1].text}"
            yield Point(
                f"write-{number}/{fault}", summary, fault, write=number, watches_writes=True
            )
