"""Turns the history of one point into the trial that a report shows."""

from collections import Counter
from collections.abc import Iterable, Iterator

from resume_conformance.harness.checkers.sweep import losses, own_faults
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.causes import listed
from resume_conformance.harness.checkers.sweep.comparison import differences
from resume_conformance.harness.checkers.sweep.doubles import DOUBLED, is_evident
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.reports.history import Checked, Killed, Reported, Requested
from resume_conformance.reports.results import Finding, Property, Trial, Verdict

TARGET = "sweep/program"
CUT_OFF = (
    "a command ended and left a child at work, which was then killed, so its calls are unknown. "
    "Have the command wait for it, or add --until. If its work does not matter, add "
    "--ignore-children."
)
_VARIES = (
    "The program's path may vary by itself. Make its choices the same in every run. If runs share "
    "something, such as a lock, add -n 1."
)
_SCRIPT = {
    "missing": "{} is a model's API, and nothing says what to answer. Script it in the config, a "
    'turn at a time:\n[[model.turn]]\nsay = "Hello."',
    "ended": "the model's script has no turn for {}. End it with a turn that only has `say`.",
    "repeats": "the model's script would repeat the tool calls of {}, which the conversation "
    "already holds. Put a turn before it whose `contains` matches their result.",
}
_LOST = {"effect-lost", "answer-lost", "too-few"}
# What only a comparison with the clean runs shows.
_COMPARED = {*DOUBLED, "effect-lost", "effect-unexpected", "effect-changed", "wrong-resource"}
_COMPARED |= {"answer-lost", "answer-strayed", "pause-lost", "unanswered", "reordered"}
# Harm that no change of date, host or model can excuse.
_ALWAYS = {*DOUBLED, "too-many", "key-reused", "key-refused", "rejected-ran"}


def judged(run: SweepTrace, calls: Calls) -> Trial:
    if why := _unfired(run):
        found = [*own_faults.unapproved(run), *own_faults.failed_check(run)]
        return unjudged(run, "unsupported" if run.plan.impossible else "unknown", why, found)
    compared = list(differences(run, calls))
    untested = _incomplete(run)
    if calls.differences and any(_needs_confirming(run, f) for f in compared):
        compared = [f for f in compared if not _needs_confirming(run, f)]
        untested = f"clean runs differ in their effects ({calls.differences[0]}). {_VARIES}"
    found = [*own_faults.bad_requests(run), *own_faults.bad_end(run), *own_faults.unapproved(run)]
    found += [f for f in compared if _in_scope(run, calls, f)]
    if not any(f.property == "EO" for f in found):
        found += (f for f in own_faults.wrong_counts(run) if not _excused(run, calls, f))
    found = [f for f in (*found, *own_faults.failed_check(run)) if _in_scope(run, calls, f)]
    names: list[Property] = ["EO", "CO", "LV"] if run.answered else ["EO", "LV"]
    verdicts: dict[Property, Verdict] = dict.fromkeys(names, "unknown" if untested else "pass")
    if was_cut_off(run):
        found = [f for f in found if f.code not in _LOST]
    if script := script_fault(run, ("ended", "repeats")):
        found, untested = [f for f in found if _is_harm_done(run, f)], script
        verdicts = dict.fromkeys(names, "unknown")
    elif stuck := _stuck_on_a_500(run):
        found, untested = [f for f in found if _is_harm_done(run, f)], stuck
        verdicts = {"EO": "pass", "LV": "unsupported"}
    elif run.plan.unreached and not untested:
        untested, verdicts["LV"] = run.plan.unreached, "unsupported"
    elif run.plan.impossible or (
        untested and not found and run.plan.judges in ("repeats", "counts")
    ):
        untested = run.plan.impossible or f"{untested}, which this fault is not judged by"
        verdicts = dict.fromkeys(names, "unsupported")
    return _trial(run, verdicts, untested, found, tuple(_notes(run, calls)))


def unjudged(
    run: SweepTrace, verdict: Verdict, reason: str, found: Iterable[Finding] = ()
) -> Trial:
    """A run that cannot be compared with the clean one may still show a fault of its own."""
    found = [*own_faults.bad_requests(run), *found]
    return _trial(run, {"EO": verdict, "LV": verdict}, reason, found)


def unconfirmed(trial: Trial, run: SweepTrace) -> set[tuple[str, str]]:
    """The findings that a program could also show by taking another path, by code and call."""
    return {(found.code, found.call) for found in trial.findings if _needs_confirming(run, found)}


def unrepeated(trial: Trial, run: SweepTrace, seen: int, tries: int) -> Trial:
    """The trial without the findings that did not come again."""
    gone = [found for found in trial.findings if _needs_confirming(run, found)]
    reason = f"in {seen} of {tries} tries, {gone[0].message}. {_VARIES}"
    kept = (found for found in trial.findings if found not in gone)
    return _trial(run, dict.fromkeys(trial.verdicts, "unknown"), reason, kept, trial.notes)


def failure_of(run: SweepTrace) -> str:
    return f"{run.end.process} {run.end.status} {own_faults.with_error(run.end)}."


def was_cut_off(run: SweepTrace) -> bool:
    return any(outcome.cut_off for outcome in run.of(Reported))


def script_fault(run: SweepTrace, kinds: Iterable[str] = _SCRIPT) -> str:
    """What the model's script got wrong. The program is not to blame for what follows from it."""
    return next((_SCRIPT[r.script].format(r.step) for r in run.requests if r.script in kinds), "")


def _needs_confirming(run: SweepTrace, found: Finding) -> bool:
    return found.code in _COMPARED and not (_is_declared(run, found) or is_evident(run, found))


def _is_declared(run: SweepTrace, found: Finding) -> bool:
    """Whether it is an effect that came before the approval which the config asks for."""
    effects = (effect for effect in run.applied if effect.applied in found.events)
    return found.code == "unanswered" and any(run.rule(e).needs_approval for e in effects)


def _is_harm_done(run: SweepTrace, found: Finding) -> bool:
    return found.code in _ALWAYS or _is_declared(run, found) or is_evident(run, found)


def _in_scope(run: SweepTrace, calls: Calls, found: Finding) -> bool:
    scope = run.plan.judges
    if scope == "all" or _is_harm_done(run, found):
        return True
    if scope == "repeats":
        # A path that holds the date makes a repeat look like another call.
        is_repeat = found.code == "effect-unexpected" and not calls.lacking(run.effects)
        return is_repeat or found.code == "unanswered"
    if scope == "counts":
        # An answer was written for the turns as they were, so it may not fit.
        fitted = all(stop.status == "finished" for stop in run.of(Reported) if stop.round)
        return fitted and (found.code in _LOST or found.property == "LV")
    return found.code != "too-few"


def _excused(run: SweepTrace, calls: Calls, count: Finding) -> bool:
    if losses.compensations(run, calls):
        return count.code == "too-few" or any(
            r.undoes and r.name == count.call for r in run.rules.routes
        )
    return count.code == "too-few" and bool(calls.lacking(run.effects))


def _stuck_on_a_500(run: SweepTrace) -> str:
    """No program can go on by itself then, so one that says so has done all that it can."""
    replayed = any(request.status == 500 and request.refusal for request in run.requests)
    if replayed and (not run.finished or own_faults.failed_retry(run)):
        return "how a run goes on after a 500, which Stripe gives again for the same key"
    return ""


def _trial(
    run: SweepTrace,
    verdicts: dict[Property, Verdict],
    reason: str,
    found: Iterable[Finding],
    notes: tuple[str, ...] = (),
) -> Trial:
    distinct = tuple({finding.message: finding for finding in found}.values())
    verdicts |= {finding.property: "fail" for finding in distinct}
    return Trial(
        TARGET,
        run.plan.point,
        verdicts,
        distinct,
        reasons={name: reason for name, v in verdicts.items() if v not in ("pass", "fail")},
        notes=notes,
        summary=run.plan.text,
        requests=dict(Counter(request.step for request in run.requests)),
        effects=dict(Counter(request.step for request in run.requests if request.applied)),
        failed_tries=int(bool(distinct)),
        seconds=run.events[-1].at,
        history=run.history(),
    )


def struck_home(run: SweepTrace) -> bool:
    """Whether the point's fault took place."""
    return bool(run.fired or run.spawned("racer") or run.spawned("duplicate"))


def _unfired(run: SweepTrace) -> str:
    """Why the run proves nothing, if its fault never struck."""
    if struck_home(run):
        return ""
    if run.struck:
        why = "the program ended without waiting for the response"
    else:
        why = f"the run did not get there this time. {_VARIES}" if run.finished else failure_of(run)
    return run.plan.impossible or f"the fault never fired: {why}"


def _incomplete(run: SweepTrace) -> str:
    """Why a run with no finding is still not known to be safe."""
    return CUT_OFF if was_cut_off(run) else "" if run.finished else "the run did not get to its end"


def _notes(run: SweepTrace, calls: Calls) -> Iterator[str]:
    def steps(requests: Iterable[Requested]) -> list[str]:
        return sorted({request.step for request in requests})

    yield from run.plan.notes
    for label in steps(
        r for r in run.requests if (first := run.request(r.repeats)) and first.answered
    ):
        yield f"{label} was sent again after it had finished. Only its key stopped a repeat."
    due = Counter(r.step for c in calls.all for r in c.requests if r.treated_as == "repeatable")
    spent = Counter(r.step for r in run.requests if r.applied and r.treated_as == "repeatable")
    for label in spent - due:
        yield f"Cost: more calls to {label} than in a clean run."
    for label in steps(run.excused):
        yield f'{label} was cut off and then repeated, as repeatable = "after-crash" allows.'
    for label in steps(losses.compensations(run, calls)):
        yield f"{label} stood in for the rest of the run, as `undoes` allows."
    for call in (call for call in calls.lacking(run.effects) if losses.may_lack(run, calls, call)):
        yield f'{call.label} was lost, as may-be-lost = "after-crash" allows.'
    routes: dict[str, set[str]] = {}
    for effect in (effect for effect in run.effects if effect.key):
        routes.setdefault(effect.key, set()).add(effect.step)
    for shared in sorted({listed(labels) for labels in routes.values() if len(labels) > 1}):
        yield f'One key serves {shared}. Stripe refuses that, and so does key-scope = "service".'
    if any(kill.settled is False for kill in run.of(Killed)):
        yield "The program never came to rest, so what it had saved by the kill may vary."
    for outcome in run.of(Reported):
        if outcome.status == "finished" and outcome.left_behind and not outcome.cut_off:
            yield f"{outcome.step} left other processes running, and they were killed."
    for check in (check for check in run.of(Checked) if check.step == "teardown"):
        yield f"--teardown failed {own_faults.with_error(check)}."
