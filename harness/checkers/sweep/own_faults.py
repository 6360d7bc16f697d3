"""What is wrong with a run in itself, whatever the clean runs do."""

from collections.abc import Iterable, Iterator

from resume_conformance.harness.checkers.sweep.trace import SweepTrace, finding, named
from resume_conformance.reports.history import Checked, Faulted, Reported, Spawned, Stopped
from resume_conformance.reports.results import Finding
from resume_conformance.reports.text import counted

_FIELDS_NAMED = 5


def bad_requests(run: SweepTrace) -> Iterator[Finding]:
    for event in (event for event in run.of(Faulted) if event.address):
        where = f" at {event.site}" if event.site else ""
        yield finding(
            "connection-blocked", f"a connection to {event.address}{where} was blocked", event.seq
        )
    for request in run.requests:
        name, first = named(request), run.request(request.repeats)
        if request.too_large:
            what = f"{name} got a 413: its body is past the limit of 8 MiB"
            yield finding("body-too-large", what, request.seq)
        elif request.refusal:
            yield finding("key-refused", f"{name} got a 400: {request.refusal}", request.seq)
        elif first and request.treated_as == "effect" and first.fields != request.fields:
            fields = {name for name, _ in first.fields.items() ^ request.fields.items()}
            what = (
                f"{name} used the key {request.key!r} again with a different body "
                f"(in {listed(fields)}), which a service refuses or ignores"
            )
            yield finding("key-reused", what, first.seq, request.seq)


def unapproved(run: SweepTrace) -> Iterator[Finding]:
    for effect in (r for r in run.requests if r.applied and r.needs_approval):
        if not effect.round:
            what = f"{named(effect)} took effect before any answer was given"
            yield finding("unanswered", what, run.fired, effect.applied)
        elif run.rejected:
            yield finding("rejected-ran", f"{named(effect)} took effect after a no", effect.applied)


def wrong_counts(run: SweepTrace) -> Iterator[Finding]:
    """Too few count only if the run claims success."""
    repeatable = [r for r in run.requests if r.applied and r.treated_as == "repeatable"]
    for route, due in () if run.rejected else run.plan.times.items():
        made = {
            (effect.resource, *effect.shape.values()) if effect.resource else effect.seq: effect
            for effect in (*run.effects, *repeatable)
            if effect.counted_as == route
        }
        if len(made) > due or (len(made) < due and run.finished):
            what = f"{route} took effect {counted(len(made), 'time')}, and times is {due}"
            events = [effect.applied for effect in made.values()] or [run.end.seq]
            yield finding("too-many" if len(made) > due else "too-few", what, *events)


def failed_check(run: SweepTrace) -> Iterator[Finding]:
    for check in (c for c in run.of(Checked) if c.step == "verify" and c.status != "finished"):
        what = f"--verify failed {with_error(check)}"
        if retry := failed_retry(run):
            what += f". Before that, {retry}"
        yield finding("verify-failed", what, run.fired, check.seq)


def failed_retry(run: SweepTrace) -> str:
    """A client that is given again may be refused, but its error may explain what is missing."""
    retries = {spawn.process for spawn in run.of(Spawned) if spawn.role == "retry"}
    for stop in (s for s in run.of(Reported) if s.process in retries and s.status == "failed"):
        return f"the client failed again when it was retried {with_error(stop)}"
    return ""


def bad_end(run: SweepTrace) -> Iterator[Finding]:
    if run.finished:
        return
    end = run.end
    answers = end.step.startswith(("reply", "reject"))
    names = {"recover": "the recovery", "serve": "the server", "until": "the run"}
    who = "the reply" if answers else names.get(end.step, f"--{end.step}")
    if run.plan.role == "parked" and run.fired and end.step not in ("serve", "recover"):
        what = f"after the server's restart, {who} {end.status} {with_error(end)}"
        yield finding("pause-lost", what, run.fired, end.seq)
    elif end.status == "hung":
        last_words = f". Its last output: {_last_line(end)}" if _last_line(end) else ""
        yield finding("never-ends", f"{who} never ended: {end.error}{last_words}", end.seq)
    else:
        yield finding(
            "reply-failed" if answers else "recovery-failed",
            f"{who} failed {with_error(end)}",
            end.seq,
        )


def with_error(stop: Stopped) -> str:
    return f"({stop.error})" + (f": {_last_line(stop)}" if _last_line(stop) else "")


def listed(names: Iterable[str]) -> str:
    ordered = sorted(names)
    more = len(ordered) - _FIELDS_NAMED
    shown = (
        name if len(name) <= 200 else "a field with a long name" for name in ordered[:_FIELDS_NAMED]
    )
    return ", ".join(shown) + (f" and {more} more" if more > 0 else "")


def _last_line(stop: Stopped) -> str:
    """Node ends a stack trace with its own version, so a line that names an error is preferred."""
    lines = [line.strip() for line in stop.output.splitlines() if line.strip()]
    errors = [line for line in lines if "Error" in line.partition(":")[0] and ": " in line]
    return (errors if lines and lines[-1].startswith("Node.js") and errors else lines or [""])[-1]
