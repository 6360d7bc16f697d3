"""Judges one run against the clean run."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from resume_conformance.harness.mock.service import MAX_BODY_BYTES, Request
from resume_conformance.harness.sweep.calls import Call, Calls
from resume_conformance.harness.sweep.run import Run
from resume_conformance.reports.codes import SWEEP_CODES
from resume_conformance.reports.results import Finding, Property

_FIELDS_NAMED = 5


def faults_of_any_run(run: Run) -> Iterator[Finding]:
    """What is wrong in itself, whatever a clean run does."""
    for event in (run.recorder.events[seq] for seq in run.blocked):
        what = f"a connection to {event.detail['address']}{_at(event.detail['site'])} was blocked"
        yield _finding("LV", "connection-blocked", what, event.seq)
    for request in run.requests:
        name, first = request.label + _at(request.site), request.repeats
        if request.too_large:
            what = f"{name} got a 413: its body is past the limit of {MAX_BODY_BYTES >> 20} MiB"
            yield _finding("LV", "body-too-large", what, request.arrived)
        elif first and request.kind == "effect" and first.fields != request.fields:
            fields = {name for name, _ in first.fields.items() ^ request.fields.items()}
            what = (
                f"{name} used the key {_key(run, request)} again with a different body "
                f"(in {listed(fields)}), which a service refuses or ignores"
            )
            yield _finding("EO", "key-reused", what, first.arrived, request.arrived)


def faults_against(run: Run, calls: Calls) -> Iterator[Finding]:
    yield from _liveness(run)
    made = calls.assign(run.effects)
    for request in made[None]:
        what = f"{request.label}{_at(request.site)} took effect, which it never does in a clean run"
        yield _finding("EO", "effect-unexpected", what, request.applied)
    for call in (call for call in calls.all if call.kind == "effect"):
        if repeated := _repeated(call, made[call]):
            yield (doubled := _doubled(run, calls.title(call), *repeated))
            if not run.point.call:
                what = "both answers were acted on"
                yield _finding("CO", "consumed-twice", what, *doubled.events)
        yield from _missing(run, calls, call, made[call])
        yield from _unanswered(run, calls, call, made[call])


def finished(run: Run) -> bool:
    return bool(run.recorder.events[-1].detail["status"] == "finished")


def listed(names: Iterable[str]) -> str:
    ordered = sorted(name[:60] for name in names)
    more = len(ordered) - _FIELDS_NAMED
    return ", ".join(ordered[:_FIELDS_NAMED]) + (f" and {more} more" if more > 0 else "")


def _liveness(run: Run) -> Iterator[Finding]:
    if finished(run):
        return
    process = run.processes[run.recorder.events[-1].process]
    who = "the recovery" if process.name == "recover" else "the reply"
    if process.status == "hung":
        yield _finding("LV", "never-ends", f"{who} never ended: {process.error}", process.ended_at)
        return
    last_words = run.output_of(process).rpartition("\n")[2].strip()
    what = f"{who} failed ({process.error})" + (f": {last_words}" if last_words else "")
    code = "recovery-failed" if process.name == "recover" else "reply-failed"
    yield _finding("LV", code, what, process.ended_at)


def _repeated(call: Call, effects: list[Request]) -> tuple[list[Request], int] | None:
    """The effects among which one is too many, and how many of them a clean run has."""
    # Calls that differ only in the ids that the service issued are still different calls.
    most = max(Counter(request.issued_ids for request in call.requests).values())
    by_ids = defaultdict(list)
    for effect in effects:
        by_ids[effect.issued_ids].append(effect)
    same = max(by_ids.values(), key=len, default=[])
    if len(same) > most:
        return same, most
    return (effects, len(call.requests)) if len(effects) > len(call.requests) else None


def _doubled(run: Run, title: str, effects: list[Request], due: int) -> Finding:
    def likeness(pair: tuple[Request, Request]) -> tuple[bool, int, bool]:
        one, other = pair
        shared = len(one.fields.items() & other.fields.items())
        return one.process != other.process, shared, one is run.struck

    pairs = ((one, other) for i, other in enumerate(effects) for one in effects[:i])
    first, second = max(pairs, key=likeness)
    times = "twice" if (len(effects), due) == (2, 1) else f"{len(effects)} times instead of {due}"
    if second.route.ignores_keys:
        code, why = "keys-ignored", "the route ignores keys"
    elif not (first.key and second.key):
        code, why = "no-key", "no idempotency key was sent"
    else:
        code, why = "key-changed", f"the key changed from {_key(run, first)} to {_key(run, second)}"
    if code == "key-changed" and _started_over(run, first):
        code, why = "started-over", f"the recovery started over, and {why}"
    what = f"{title}{_at(second.site)} took effect {times}: {why}"
    return _finding("EO", code, what, first.applied, second.applied, run.killed_at)


def _started_over(run: Run, first: Request) -> bool:
    """Whether the recovery began with the run's first effect, which was done before the killed
    call was made."""
    redone = next((effect for effect in run.effects if effect.process == "recover"), None)
    opening = run.effects[0]
    return bool(
        run.struck
        and redone
        and redone.label == opening.label
        and first.answered
        and first.applied < run.struck.arrived
    )


def _missing(run: Run, calls: Calls, call: Call, effects: list[Request]) -> Iterator[Finding]:
    """A missing effect counts only if the run claims success."""
    answered_again = run.killed_at and "reply again" in run.processes
    in_time = [e for e in effects if not (answered_again and e.process == "reply again")]
    if len(in_time) >= len(call.requests) or not (finished(run) or answered_again):
        return
    title = calls.title(call, len(in_time)) + _at(call.requests[len(in_time)].site)
    end = len(run.recorder.events) - 1
    if len(effects) >= len(call.requests):
        what = f"the answer was lost: {title} took effect only once it was given again"
        yield _finding("CO", "answer-lost", what, run.killed_at, effects[-1].applied)
    else:
        what = f"{title} never took effect, though the run ended without an error"
        yield _finding("EO", "effect-lost", what, run.killed_at, end)


def _unanswered(run: Run, calls: Calls, call: Call, effects: list[Request]) -> Iterator[Finding]:
    gated = all(request.process == "reply" for request in call.requests)
    if gated and run.struck and run.struck.process == "start":
        for effect in (effect for effect in effects if effect.process == "recover"):
            what = f"{calls.title(call)}{_at(effect.site)} took effect before any answer was given"
            yield _finding("CO", "unanswered", what, run.killed_at, effect.applied)


def _finding(name: Property, code: str, message: str, *events: int) -> Finding:
    return Finding(
        name, code, message, tuple(sorted(filter(None, events))), SWEEP_CODES[code].advice
    )


def _at(site: str) -> str:
    return f" at {site}" if site else ""


def _key(run: Run, request: Request) -> str:
    return repr(run.recorder.events[request.arrived].detail["key"])
