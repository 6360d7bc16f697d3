"""What is wrong with a run in itself, whatever the clean runs do."""

from collections.abc import Iterable, Iterator
from difflib import get_close_matches

from resume_conformance.harness.checkers.sweep.causes import finding, listed, of_fields
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, named
from resume_conformance.reports.history import Checked, Faulted, Reported, Spawned, Stopped
from resume_conformance.reports.results import Finding
from resume_conformance.reports.text import counted


def blocked(run: SweepTrace) -> Iterator[Finding]:
    for event in (event for event in run.of(Faulted) if event.address):
        where = f" at {event.site}" if event.site else ""
        cause = line = ""
        if event.variable:
            cause, line = "left-pointing-elsewhere", f'url-env = ["{event.variable}"]'
        elif event.address.startswith(("/", "@", "127.", "::1:")):
            cause, line = "undeclared-server", f'allow = ["{event.address}"]'
        what = f"a connection to {event.address}{where} was blocked"
        yield finding("connection-blocked", what, event.seq, cause=cause, line=line)


def bad_requests(run: SweepTrace) -> Iterator[Finding]:
    yield from blocked(run)
    for request in run.requests:
        name, first, call = named(request), run.request(request.repeats), request.step
        if first and request.treated_as == "effect" and first.fields != request.fields:
            fields = {name for name, _ in first.fields.items() ^ request.fields.items()}
            what = (
                f"{name} used the key {request.key!r} again with a different body "
                f"(in {listed(fields)}), which a service refuses or ignores"
            )
            why = of_fields(fields) if run.plan.role else {"cause": "one-key-two-calls"}
            yield finding("key-reused", what, first.seq, request.seq, call=call, **why)
        elif request.refusal and request.status in (400, 413):
            code = "key-refused" if request.status == 400 else "body-too-large"
            what = f"{name} got a {request.status}: {request.refusal}"
            yield finding(code, what, request.seq, call=call)


def unapproved(run: SweepTrace) -> Iterator[Finding]:
    for effect in (r for r in run.requests if r.applied and run.rule(r).needs_approval):
        if not effect.round:
            what = f"{named(effect)} took effect before any answer was given"
            cause = "" if run.plan.role else "fails-with-no-fault"
            yield finding(
                "unanswered", what, run.fired, effect.applied, call=effect.step, cause=cause
            )
        elif run.rejected:
            what = f"{named(effect)} took effect after a no"
            yield finding("rejected-ran", what, effect.applied, call=effect.step)


def wrong_counts(run: SweepTrace) -> Iterator[Finding]:
    """Too few count only if the run claims success."""
    repeatable = [r for r in run.requests if r.applied and r.treated_as == "repeatable"]
    for number, rule in enumerate(run.rules.routes, 1):
        if rule.times is None or run.rejected:
            continue
        made = {
            (effect.resource, *effect.shape.values()) if effect.resource else effect.seq: effect
            for effect in (*run.effects, *repeatable)
            if effect.route == number
        }
        if len(made) > rule.times or (len(made) < rule.times and run.finished):
            what = (
                f"{rule.name} took effect {counted(len(made), 'time')}, and times is {rule.times}"
            )
            others = (r.step for r in run.requests if not (r.route or made))
            events = [effect.applied for effect in made.values()] or [run.end.seq]
            code = "too-many" if len(made) > rule.times else "too-few"
            yield finding(
                code, what + nearest_call(rule.name, others, 0.8), *events, call=rule.name
            )


def nearest_call(route: str, calls: Iterable[str], least_likeness: float = 0) -> str:
    close = get_close_matches(route, set(calls), 1, least_likeness)
    return f". The nearest call is {close[0]}" if close else ""


def failed_check(run: SweepTrace) -> Iterator[Finding]:
    for check in (c for c in run.of(Checked) if c.step == "verify" and c.status != "finished"):
        what = f"--verify failed {with_error(check)}"
        if retry := failed_retry(run):
            what += f". Before that, {retry}"
        cause = "" if run.plan.role else "fails-with-no-fault"
        yield finding("verify-failed", what, run.fired, check.seq, cause=cause)


def failed_retry(run: SweepTrace) -> str:
    """A client that is given again may be refused, but its error may explain what is missing."""
    retries = {spawn.process for spawn in run.of(Spawned) if spawn.role == "retry"}
    for stop in [stop for stop in run.of(Reported) if stop.process in retries][-1:]:
        if stop.status == "failed":
            return f"the client failed again when it was retried {with_error(stop)}"
    return ""


def bad_end(run: SweepTrace) -> Iterator[Finding]:
    if run.finished:
        return
    end = run.end
    answers = end.step.startswith(("reply", "reject"))
    names = {"recover": "the recovery", "serve": "the server", "until": "the run"}
    who = (
        "the reply"
        if answers
        else names.get(end.step, f"the {end.step}" if " " in end.step else f"--{end.step}")
    )
    after_error = run.faults and not run.crashed
    cause = "stuck-after-error" if after_error else "" if run.plan.role else "fails-with-no-fault"
    if run.plan.role == "parked" and run.fired and end.step not in ("serve", "recover"):
        what = f"after the server's restart, {who} {end.status} {with_error(end)}"
        yield finding("pause-lost", what, run.fired, end.seq)
    elif end.status == "hung":
        cause = "waits-for-the-dead" if run.crashed and end.step != "until" else cause
        yield finding("never-ends", f"{who} never ended: {end.error}", end.seq, cause=cause)
    else:
        code = "reply-failed" if answers else "recovery-failed"
        yield finding(code, f"{who} failed {with_error(end)}", end.seq, cause=cause)


def with_error(stop: Stopped) -> str:
    raised = f": {stop.raised}" if stop.raised not in ("", stop.error) else ""
    return f"({stop.error}{raised})"
