"""Turns the history of one point into the trial that a report shows."""

from collections import Counter
from collections.abc import Iterable, Iterator

from resume_conformance.harness.checkers.sweep import own_faults
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.comparison import DOUBLED, differences, is_evident
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.reports.history import Checked, Killed, Reported
from resume_conformance.reports.results import Finding, Property, Trial, Verdict
from resume_conformance.reports.text import counted

TARGET = "sweep/program"
CUT_OFF = (
    "a command ended and left a child at work, which was then killed, so its calls are unknown. "
    "Have the command wait for it, or add --until. If its work does not matter, add "
    "--ignore-children."
)
_VARIES = "The program's path may vary by itself. Make its choices the same in every run."
# What only a comparison with the clean runs shows.
_COMPARED = {*DOUBLED, "effect-lost", "effect-unexpected", "effect-changed", "wrong-resource"}
_COMPARED |= {"answer-lost", "answer-strayed", "pause-lost", "unanswered"}
_LONGEST_WAIT = 60


def judged(run: SweepTrace, calls: Calls) -> Trial:
    if doubt := _unfired(run):
        return unjudged(
            run, "unknown", doubt, [*own_faults.unapproved(run), *own_faults.failed_check(run)]
        )
    found = [*own_faults.bad_requests(run), *own_faults.bad_end(run), *own_faults.unapproved(run)]
    compared = list(differences(run, calls))
    doubt = _doubt(run)
    if calls.differences and any(_is_doubted(run, f) for f in compared):
        compared = [f for f in compared if not _is_doubted(run, f)]
        doubt = f"clean runs differ in their effects ({calls.differences[0]}). {_VARIES}"
    if was_cut_off(run):
        compared = [f for f in compared if f.code not in ("effect-lost", "answer-lost")]
    counts = [] if any(f.property == "EO" for f in compared) else own_faults.wrong_counts(run)
    found += [*compared, *counts, *own_faults.failed_check(run)]
    names: list[Property] = ["EO", "CO", "LV"] if run.answered else ["EO", "LV"]
    verdicts: dict[Property, Verdict] = dict.fromkeys(names, "unknown" if doubt else "pass")
    return _trial(run, verdicts, doubt, found, tuple(_notes(run, calls)))


def unjudged(
    run: SweepTrace, verdict: Verdict, reason: str, found: Iterable[Finding] = ()
) -> Trial:
    """A run that cannot be compared with the clean one may still show a fault of its own."""
    return _trial(
        run, {"EO": verdict, "LV": verdict}, reason, [*own_faults.bad_requests(run), *found]
    )


def doubted(trial: Trial, run: SweepTrace) -> set[str]:
    """The findings that a program could also show by taking another path, by code and call."""
    calls = {request.applied: request.step for request in run.requests}
    return {
        f"{found.code} {next((calls[seq] for seq in found.events if seq in calls), '')}"
        for found in trial.findings
        if _is_doubted(run, found)
    }


def unrepeated(trial: Trial, run: SweepTrace, seen: int, tries: int) -> Trial:
    """The trial without the findings that did not come again."""
    gone = [found for found in trial.findings if _is_doubted(run, found)]
    reason = f"in {seen} of {tries} tries, {gone[0].message}. {_VARIES}"
    kept = (found for found in trial.findings if found not in gone)
    return _trial(run, dict.fromkeys(trial.verdicts, "unknown"), reason, kept, trial.notes)


def failure_of(run: SweepTrace) -> str:
    end = run.end
    shown = f"Its output ends:\n{end.output}" if end.output else "It printed nothing."
    return f"{end.process} {end.status} ({end.error}). {shown}"


def was_cut_off(run: SweepTrace) -> bool:
    return any(outcome.cut_off for outcome in run.of(Reported))


def _is_doubted(run: SweepTrace, found: Finding) -> bool:
    declared = any(r.needs_approval and r.applied in found.events for r in run.effects)
    if found.code == "unanswered" and declared:
        return False
    return found.code in _COMPARED and not is_evident(run, found)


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


def _unfired(run: SweepTrace) -> str:
    """Why the run proves nothing, if its fault never struck."""
    role = run.plan.role
    if role in ("duplicate", "stale", "race"):
        given = run.spawned("racer" if role == "race" else "duplicate")
        return "" if given else f"the second answer was never given: {failure_of(run)}"
    if run.fired:
        return ""
    opening = f"the {'kill' if role in ('before', 'after', 'parked') else 'fault'} never fired"
    if run.struck:
        return f"{opening}: the program ended without waiting for the response"
    why = f"the run made no such {'write' if run.plan.write else 'call'} this time."
    return f"{opening}: {why if run.finished else failure_of(run)}"


def _doubt(run: SweepTrace) -> str:
    """Why a run with no finding is still not known to be safe."""
    if not run.finished:
        return "the run did not get to its end"
    if was_cut_off(run):
        return CUT_OFF
    if (
        (struck := run.struck)
        and struck.applied
        and struck.key_period > _LONGEST_WAIT
        and struck.treated_as == "effect"
    ):
        return (
            f"the key of {struck.step} holds the date or the hour. If it is read from the clock, "
            "a later recovery sends a new one. If that time is saved, set saved-time = true on "
            "the route."
        )
    return ""


def _notes(run: SweepTrace, calls: Calls) -> Iterator[str]:
    again = {r.step for r in run.requests if (first := run.request(r.repeats)) and first.answered}
    for label in sorted(again):
        yield f"{label} was sent again after it had finished. Only its key stopped a repeat."
    due = Counter(r.step for c in calls.all for r in c.requests if r.treated_as == "repeatable")
    spent = Counter(r.step for r in run.requests if r.applied and r.treated_as == "repeatable")
    for label, count in (spent - due).items():
        yield f"Cost: {counted(count, 'more call')} to {label} than in a clean run."
    for label in sorted({r.step for r in run.excused}):
        yield f'{label} was cut off and then repeated, as repeatable = "after-crash" allows.'
    routes: dict[str, set[str]] = {}
    for effect in (effect for effect in run.effects if effect.key):
        routes.setdefault(effect.key, set()).add(effect.step)
    for shared in sorted(
        {own_faults.listed(labels) for labels in routes.values() if len(labels) > 1}
    ):
        yield f'One key serves {shared}. Stripe refuses that, and so does key-scope = "service".'
    if any(kill.settled is False for kill in run.of(Killed)):
        yield "The program never came to rest, so what it had saved by the kill may vary."
    for outcome in run.of(Reported):
        if outcome.status == "finished" and outcome.left_behind and not outcome.cut_off:
            yield f"{outcome.process} left other processes running, and they were killed."
    for check in (check for check in run.of(Checked) if check.step == "teardown"):
        yield f"--teardown failed {own_faults.with_error(check)}"
