"""What is wrong with a run, in itself and beside the clean runs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from resume_conformance.harness.checkers.sweep.calls import Call, Calls
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.reports.codes import SWEEP_CODES
from resume_conformance.reports.history import Faulted, Requested
from resume_conformance.reports.results import Finding

_FIELDS_NAMED = 5


def faults_of_any_run(run: SweepTrace) -> Iterator[Finding]:
    """What is wrong in itself, whatever a clean run does."""
    for event in run.of(Faulted):
        what = f"a connection to {event.address}{_at(event.site)} was blocked"
        yield _finding("connection-blocked", what, event.seq)
    for request in run.requests:
        name, first = request.step + _at(request.site), run.request(request.repeats)
        if request.too_large:
            what = f"{name} got a 413: its body is past the limit of 8 MiB"
            yield _finding("body-too-large", what, request.seq)
        elif first and request.treated_as == "effect" and first.fields != request.fields:
            fields = {name for name, _ in first.fields.items() ^ request.fields.items()}
            what = (
                f"{name} used the key {request.key!r} again with a different body "
                f"(in {listed(fields)}), which a service refuses or ignores"
            )
            yield _finding("key-reused", what, first.seq, request.seq)


def faults_against(run: SweepTrace, calls: Calls) -> Iterator[Finding]:
    yield from _liveness(run)
    made = calls.assign(run.effects)
    for request in made[None]:
        what = f"{request.step}{_at(request.site)} took effect, which it never does in a clean run"
        yield _finding("effect-unexpected", what, request.applied)
    for call in (call for call in calls.all if call.kind == "effect"):
        if repeated := _repeated(call, made[call]):
            yield (doubled := _doubled(run, calls.title(call), *repeated))
            if not run.struck:
                what = "both answers were acted on"
                yield _finding("consumed-twice", what, *doubled.events)
        yield from _missing(run, calls, call, made[call])
        yield from _unanswered(run, calls, call, made[call])


def listed(names: Iterable[str]) -> str:
    ordered = sorted(name[:60] for name in names)
    more = len(ordered) - _FIELDS_NAMED
    return ", ".join(ordered[:_FIELDS_NAMED]) + (f" and {more} more" if more > 0 else "")


def _liveness(run: SweepTrace) -> Iterator[Finding]:
    if run.finished:
        return
    process = run.last
    who = "the recovery" if process.process == "recover" else "the reply"
    if process.status == "hung":
        yield _finding("never-ends", f"{who} never ended: {process.error}", process.seq)
        return
    last_words = process.output.rpartition("\n")[2].strip()
    what = f"{who} failed ({process.error})" + (f": {last_words}" if last_words else "")
    code = "recovery-failed" if process.process == "recover" else "reply-failed"
    yield _finding(code, what, process.seq)


def _repeated(call: Call, effects: list[Requested]) -> tuple[list[Requested], int] | None:
    """The effects among which one is too many, and how many of them a clean run has."""
    # Calls that differ only in the ids that the service issued are still different calls.
    most = max(Counter(request.ids for request in call.requests).values())
    by_ids = defaultdict(list)
    for effect in effects:
        by_ids[effect.ids].append(effect)
    same = max(by_ids.values(), key=len, default=[])
    if len(same) > most:
        return same, most
    return (effects, len(call.requests)) if len(effects) > len(call.requests) else None


def _doubled(run: SweepTrace, title: str, effects: list[Requested], due: int) -> Finding:
    def likeness(pair: tuple[Requested, Requested]) -> tuple[bool, int, bool]:
        one, other = pair
        shared = len(one.fields.items() & other.fields.items())
        return one.process != other.process, shared, one is run.struck

    pairs = ((one, other) for i, other in enumerate(effects) for one in effects[:i])
    first, second = max(pairs, key=likeness)
    times = "twice" if (len(effects), due) == (2, 1) else f"{len(effects)} times instead of {due}"
    if second.ignores_keys:
        code, why = "keys-ignored", "the route ignores keys"
    elif not (first.key and second.key):
        code, why = "no-key", "no idempotency key was sent"
    else:
        code, why = "key-changed", f"the key changed from {first.key!r} to {second.key!r}"
    if code == "key-changed" and _started_over(run, first):
        code, why = "started-over", f"the recovery started over, and {why}"
    what = f"{title}{_at(second.site)} took effect {times}: {why}"
    return _finding(code, what, first.applied, second.applied, run.killed_at)


def _started_over(run: SweepTrace, first: Requested) -> bool:
    """Whether the recovery began with the run's first effect, which was done before the killed
    call was made."""
    redone = next((effect for effect in run.effects if effect.process == "recover"), None)
    opening = run.effects[0]
    return bool(
        run.struck
        and redone
        and redone.step == opening.step
        and first.answered
        and first.applied < run.struck.seq
    )


def _missing(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested]
) -> Iterator[Finding]:
    """A missing effect counts only if the run claims success."""
    answered_again = run.killed_at and "reply again" in run.processes
    in_time = [e for e in effects if not (answered_again and e.process == "reply again")]
    if len(in_time) >= len(call.requests) or not (run.finished or answered_again):
        return
    title = calls.title(call, len(in_time)) + _at(call.requests[len(in_time)].site)
    end = len(run.events) - 1
    if len(effects) >= len(call.requests):
        what = f"the answer was lost: {title} took effect only once it was given again"
        yield _finding("answer-lost", what, run.killed_at, effects[-1].applied)
    else:
        what = f"{title} never took effect, though the run ended without an error"
        yield _finding("effect-lost", what, run.killed_at, end)


def _unanswered(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested]
) -> Iterator[Finding]:
    gated = all(request.process == "reply" for request in call.requests)
    if gated and run.struck and run.struck.process == "start":
        for effect in (effect for effect in effects if effect.process == "recover"):
            what = f"{calls.title(call)}{_at(effect.site)} took effect before any answer was given"
            yield _finding("unanswered", what, run.killed_at, effect.applied)


def _finding(code: str, message: str, *events: int) -> Finding:
    known = SWEEP_CODES[code]
    return Finding(known.property, code, message, tuple(sorted(filter(None, events))), known.advice)


def _at(site: str) -> str:
    return f" at {site}" if site else ""
