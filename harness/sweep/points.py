"""The points of a sweep: each is one fault at one place of the clean run."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from resume_conformance.harness.checkers.sweep.calls import Call, Calls
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.mock.content import digest
from resume_conformance.harness.mock.routes import MAIL
from resume_conformance.harness.sweep.faults import FAULTS, Fault, Place, Trait
from resume_conformance.harness.sweep.observe.script import Script, has_free_text
from resume_conformance.harness.sweep.program.parts import Program
from resume_conformance.harness.sweep.schedule import Step
from resume_conformance.harness.worker.program.syscalls import CREATING, WRITING, kernel_can_stop
from resume_conformance.reports.history import Reported, Requested, Spawned

T = TypeVar("T")

MAX_WRITES, MAX_LIKE_CALLS = 24, 6
_LONGEST_NAME = 80
_HOST = re.compile(r" [^/ ]+/")


@dataclass(frozen=True)
class Point:
    """Its place is the request at `index` among those of `call`, or the write or the answer with
    this `number`, from 1. If it `rejects`, the run is answered no. A clean run has no `fault`.

    One try of it has `steps`. A race tries each of its `holds` as the `hold`. The program is
    stopped at the system calls in `stops`."""

    id: str
    summary: str
    fault: Fault | None = None
    at: Literal[Place, ""] = ""
    call: Call | None = None
    index: int = 0
    number: int = 0
    rejects: bool = False
    holds: Sequence[int] = ()
    stops: Sequence[str] = ()
    steps: Sequence[Step] = ()
    hold: int = 0
    cold: bool = False
    cold_recovery: bool = False

    @property
    def moves_time(self) -> bool:
        return bool(self.fault and self.fault.moves_time)

    def tries(self) -> list["Point"]:
        assert self.fault
        plain = [replace(self, steps=steps) for steps in self.fault.tries]
        return plain + [replace(plain[0], hold=n, stops=(*WRITING, "fcntl")) for n in self.holds]


@dataclass
class Plan:
    """`sampled` says what has no point, as there was too much of it."""

    points: list[Point] = field(default_factory=list)
    sampled: list[str] = field(default_factory=list)


def clean_point(rejects: bool) -> Point:
    point = Point("clean", "A run with no fault", stops=(*WRITING, *CREATING, "fcntl"))
    return _rejecting(point) if rejects else point


def plan_of(
    program: Program, calls: Calls, values: Mapping[int, Mapping[str, str]], rejects: bool
) -> Plan:
    """`values` are the first clean run's, as digests would give each sweep other ids."""
    # Up to the answer, a run that will get a no is the same as one that will get a yes.
    first_round, plan = int(rejects and bool(program.replies)), Plan()
    places = [
        *_calls(program, calls, values, first_round, plan),
        *_answers(program, calls, ["reject"] if rejects else program.replies),
        *_writes(calls, first_round, plan),
    ]
    for place, traits in places:
        for fault in (fault for fault in FAULTS if fault.at == place.at and fault.fits(traits)):
            summary = fault.summary.format(place.summary)
            point = replace(place, id=f"{place.id}/{fault.name}", fault=fault)
            point = replace(point, summary=summary[0].upper() + summary[1:])
            point = point if fault.name == "race" else replace(point, holds=())
            plan.points.append(_rejecting(point) if rejects else point)
    return plan


def likeliest_first(points: Sequence[Point]) -> list[Point]:
    def rank(point: Point) -> tuple[bool, int]:
        assert point.fault
        return bool(point.call and point.call.kind != "effect"), point.fault.rank

    return sorted(points, key=rank)


def _rejecting(point: Point) -> Point:
    id_ = "reject/" + point.id.removeprefix("reject/")
    return replace(point, id=id_, summary=f"{point.summary}; the answer is no", rejects=True)


def _calls(
    program: Program,
    calls: Calls,
    values: Mapping[int, Mapping[str, str]],
    first_round: int,
    plan: Plan,
) -> Iterator[tuple[Point, set[Trait]]]:
    made = [(r, call, index) for call in calls.all for index, r in enumerate(call.requests)]
    alike: dict[object, list[tuple[Requested, Point]]] = defaultdict(list)
    # An id has the host only if it must.
    hosts = defaultdict(set)
    for call in calls.all:
        hosts[_HOST.sub(" /", call.label, 1)].add(call.label)
    taken, before = Counter[str](), None
    for request, call, index in sorted(made, key=lambda entry: entry[0].seq):
        bare = _HOST.sub(" /", call.label, 1)
        words = program.redact(call.label if len(hosts[bare]) > 1 else bare)[:_LONGEST_NAME]
        if call.set_apart_by is not None:
            words += (
                " " + digest(repr([(n, values[request.seq][n]) for n in call.set_apart_by]))[:4]
            )
        taken[stem := re.sub(r"[\W_]+", "-", words.lower()).strip("-")] += 1
        name = f"{stem}.{taken[stem]}" if taken[stem] > 1 else stem
        # A poll is made more often in one run than in the next, and each finds the same state.
        polls, before = call.kind == "read" and call is before, call
        if request.round >= first_round and not polls:
            point = Point(name, "", at="call", call=call, index=index)
            alike[call.label, bool(request.key), request.round, *request.fields].append(
                (request, point)
            )
    chosen = [entry for group in alike.values() for entry in _sample(group, MAX_LIKE_CALLS)]
    for group in (group for group in alike.values() if len(group) > MAX_LIKE_CALLS):
        left = len(group) - MAX_LIKE_CALLS
        plan.sampled.append(
            f"{left} of {len(group)} like calls to {group[0][0].step}, which were sampled"
        )
    for request, point in sorted(chosen, key=lambda entry: entry[0].seq):
        assert point.call
        title = calls.title(point.call, point.index)
        yield replace(point, summary=title), _traits(program, calls.runs[0], request)


def _traits(program: Program, run: SweepTrace, request: Requested) -> set[Trait]:
    turns = program.options.model.turn
    played = {
        r.step: int(r.step[6:])
        for r in run.requests[: run.requests.index(request) + 1]
        if r.step.startswith("model ")
    }
    earlier = [e for e in run.events[: request.seq] if isinstance(e, Spawned | Reported)]
    traits: dict[Trait, object] = {
        request.treated_as: True,
        "mail": request.step == MAIL,
        "client waits": "serve" in program.parts
        and isinstance(earlier[-1], Spawned)
        and program.is_client(earlier[-1].role),
        "after free text": any(
            has_free_text(turns[n - 1]) for n in played.values() if n <= len(turns)
        ),
        "mergeable": not (request.single or run.rejected)
        and Script(turns).following(played.get(request.step, 0)),
        "host can change": kernel_can_stop(),
    }
    return {trait for trait, holds in traits.items() if holds}


def _answers(
    program: Program, calls: Calls, parts: Sequence[str]
) -> Iterator[tuple[Point, set[Trait]]]:
    for number, part in enumerate(parts, 1):
        holds = sorted({write.hold for write in calls.writes if write.round == number} - {0})
        title = f"answer {number}" if len(parts) > 1 else "the answer"
        traits: set[Trait] = {"server"} if "serve" in program.parts else set()
        traits.update(["more answers"] if number < len(parts) else [])
        yield Point(part, title, at="answer", number=number, holds=holds[:MAX_WRITES]), traits


def _writes(calls: Calls, first_round: int, plan: Plan) -> Iterator[tuple[Point, set[Trait]]]:
    writes = [(n, write) for n, write in enumerate(calls.writes, 1) if write.round >= first_round]
    if len(writes) > MAX_WRITES:
        plan.sampled.append(
            f"{len(writes) - MAX_WRITES} of its {len(writes)} writes, which were sampled"
        )
    for number, write in _sample(writes, MAX_WRITES):
        title = f"write {number}, where it {write.text}"
        point = Point(f"write-{number}", title, at="write", number=number, stops=WRITING)
        yield point, {"to store"} if write.to_store else set()


def _sample(things: Sequence[T], most: int) -> Sequence[T]:
    """At even distances, with the first and the last."""
    if len(things) <= most:
        return things
    return [things[n * (len(things) - 1) // (most - 1)] for n in range(most)]
