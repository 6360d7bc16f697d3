"""How a run's effects differ from those of the clean runs."""

from collections import defaultdict
from collections.abc import Iterator

from resume_conformance.harness.checkers.sweep.calls import Call, Calls, distinct
from resume_conformance.harness.checkers.sweep.own_faults import failed_retry, listed
from resume_conformance.harness.checkers.sweep.resources import PATH, last_states, wrong_resources
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, finding, named
from resume_conformance.reports.history import Requested, Spawned
from resume_conformance.reports.results import Finding

DOUBLED = ("no-key", "key-changed", "started-over", "keys-ignored", "consumed-twice")


def differences(run: SweepTrace, calls: Calls) -> Iterator[Finding]:
    made = calls.assign(run.effects)
    for request in made[None]:
        what = f"{named(request)} took effect, which it never does in a clean run"
        yield finding("effect-unexpected", what, request.applied)
    wrong = wrong_resources(run, calls)
    for call in (call for call in calls.all if call.kind == "effect"):
        effects = distinct(made[call])
        if repeated := _repeated(run, calls, call, effects):
            yield (doubled := _doubled(run, calls.title(call), *repeated))
            if run.plan.role in ("duplicate", "race", "stale"):
                yield finding("consumed-twice", "both answers were acted on", *doubled.events)
        else:
            yield from _changed(run, calls, call, made[call], wrong)
        yield from _missing(run, calls, call, effects)
        yield from _unanswered(run, calls, call, effects)
    yield from last_states(run, calls)


def is_evident(run: SweepTrace, found: Finding) -> bool:
    """Whether a doubled effect shows as one without the clean runs: the program had no answer to
    the first request, or the second came from a second answer after the end."""
    pair = [r for r in run.requests if r.applied and r.applied in found.events]
    if found.code not in DOUBLED or len(pair) != 2:
        return False
    first, second = pair
    asked_again = any(request.repeats == first.seq for request in run.requests)
    overlap = run.plan.role == "race" and second.seq < first.applied
    after_the_end = run.plan.role == "duplicate" and second.seq > run.spawned("duplicate") > 0
    return (not first.answered and not asked_again) or overlap or after_the_end


def _repeated(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested]
) -> tuple[list[Requested], int] | None:
    """The effects among which one is too many, and how many of them a clean run has."""
    # Calls that differ only in the ids that the service issued are still different calls.
    due = distinct(call.requests)
    most = max(map(len, _by_issued_ids(calls.runs[0], due)))
    same = max(_by_issued_ids(run, effects), key=len, default=[])
    if len(same) > most:
        return same, most
    return (effects, len(due)) if len(effects) > len(due) else None


def _by_issued_ids(run: SweepTrace, requests: list[Requested]) -> list[list[Requested]]:
    groups = defaultdict(list)
    for request in requests:
        ids = (id_ for found in request.ids.values() for id_ in found)
        groups[frozenset(id_ for id_ in ids if id_ in run.issuers)].append(request)
    return list(groups.values())


def _doubled(run: SweepTrace, title: str, effects: list[Requested], due: int) -> Finding:
    def likeness(pair: tuple[Requested, Requested]) -> tuple[bool, int, bool]:
        one, other = pair
        shared = len(one.fields.items() & other.fields.items())
        apart = one.process != other.process or one.seq < run.fired < other.seq
        return apart, shared, one is run.struck

    pairs = ((one, other) for i, other in enumerate(effects) for one in effects[:i])
    first, second = max(pairs, key=likeness)
    times = "twice" if (len(effects), due) == (2, 1) else f"{len(effects)} times instead of {due}"
    if second.resource:
        code, why = "wrong-resource", "it went to another path the second time"
    elif second.ignores_keys:
        code, why = "keys-ignored", "the route ignores keys"
    elif not (first.key and second.key):
        code, why = "no-key", "no idempotency key was sent"
    else:
        code, why = "key-changed", f"the key changed from {first.key!r} to {second.key!r}"
    if code == "key-changed" and _started_over(run, first):
        code, why = "started-over", f"the recovery started over, and {why}"
    what = f"{named(second, title)} took effect {times}: {why}"
    return finding(code, what, first.applied, second.applied, run.fired)


def _started_over(run: SweepTrace, first: Requested) -> bool:
    """Whether the recovery began with the run's first effect, which was done before the killed
    call was made."""
    redone = next((e for e in run.effects if e.process in ("recover", "serve again")), None)
    done_before = run.struck and first.answered and first.applied < run.struck.seq
    return bool(done_before and redone and redone.step == run.effects[0].step)


def _changed(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested], wrong: dict[int, set[str]]
) -> Iterator[Finding]:
    for effect in effects:
        fields, name = calls.changed_in(call, effect), named(effect, calls.title(call))
        if others := wrong.get(effect.seq, set()) | (fields & {PATH}):
            where = "its path" if others == {PATH} else listed(others)
            what = f"{name} went to another resource than in a clean run: see {where}"
            yield finding("wrong-resource", what, run.fired, effect.applied)
        elif fields:
            what = f"{name} differed from the clean runs in {listed(fields)}"
            yield finding("effect-changed", what, run.fired, effect.applied)


def _missing(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested]
) -> Iterator[Finding]:
    """A missing effect counts only if the run claims success."""
    again = next((spawn for spawn in run.of(Spawned) if spawn.role == "again"), None)
    in_time = [e for e in effects if not (again and e.process == again.process)]
    due = distinct(call.requests)
    if len(in_time) >= len(due) or not (run.finished or again):
        return
    title = named(due[len(in_time)], calls.title(call, len(in_time)))
    if len(effects) >= len(due):
        what = f"the answer was lost: {title} took effect only once it was given again"
        yield finding("answer-lost", what, run.fired, effects[-1].applied)
    elif run.plan.role == "parked":
        what = f"after the server's restart the answer did nothing: {title} never took effect"
        yield finding("pause-lost", what, run.fired, run.end.seq)
    elif run.finished:
        retry = failed_retry(run)
        how = f"and {retry}" if retry else "though the run ended without an error"
        yield finding("effect-lost", f"{title} never took effect, {how}", run.fired, run.end.seq)


def _unanswered(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested]
) -> Iterator[Finding]:
    """An effect may not come earlier than the answer that leads to it in a clean run."""
    rounds = sorted(request.round for request in distinct(call.requests))
    for effect, due in zip(effects, rounds, strict=False):
        name = named(effect, calls.title(call))
        if not effect.round and due:
            what = f"{name} took effect before any answer was given"
            yield finding("unanswered", what, run.fired, effect.applied)
        elif effect.round < due:
            what = f"{name} took effect on answer {effect.round}, though it needs answer {due}"
            yield finding("answer-strayed", what, run.spawned("duplicate"), effect.applied)
