"""Judges the clean runs, with which every point is then compared."""

from collections.abc import Iterator

from resume_conformance.harness.checkers.sweep import own_faults
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.causes import finding, listed
from resume_conformance.harness.checkers.sweep.comparison import differences
from resume_conformance.harness.checkers.sweep.judge import (
    CUT_OFF,
    failure_of,
    script_fault,
    unjudged,
    was_cut_off,
)
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, named
from resume_conformance.reports.history import WITHOUT_IDS
from resume_conformance.reports.results import Finding, Trial

_NO_EFFECT = (
    "the clean run made no effect, so there is nothing to test. Send the program's calls to "
    "$RESUME_SERVICE_URL, or check its work with --verify. Reads and repeatable routes do not "
    "count. If it works in the background, add --until."
)
_KEEP_STATE = "Keep all state in $RESUME_STATE_DIR or under $RESUME_RUN_ID."
_MISSES_A_FIELD = ("KeyError", "AttributeError", "TypeError", "ValidationError")
_NO_FAULT = "no fault was tried"


def flaw(run: SweepTrace, is_first: bool) -> Trial | None:
    """The trial that says why a clean run is wrong, or gives nothing to compare with."""
    found = [*own_faults.unapproved(run), *own_faults.wrong_counts(run)]
    found += own_faults.failed_check(run)
    if wrong_script := script_fault(run, ("ended", "repeats")):
        return unjudged(run, "unknown", wrong_script, own_faults.unapproved(run))
    # Real model clients cannot read the service's usual answer.
    hint = f"\n{script_fault(run)}".rstrip()
    if not run.finished:
        opening = (
            "the clean run failed:"
            if is_first
            else f"a later clean run failed. {_KEEP_STATE} This time,"
        )
        if run.requests and run.end.raised.endswith(_MISSES_A_FIELD) and not hint:
            hint = (
                "\nIf it reads a field that the mock's answer lacks, give that route a `response`."
            )
        # A run that was parked must take its answer.
        if is_first and any(map(run.spawned, run.plan.answers)) and not script_fault(run):
            found += own_faults.bad_end(run)
        return unjudged(run, "unknown", f"{opening} {failure_of(run)}{hint}", found)
    if (found and not hint) or any(own_faults.bad_requests(run)):
        return unjudged(run, "unknown", _NO_FAULT, found)
    if found:
        return unjudged(run, "unknown", f"in the clean run, {found[0].message}.{hint}")
    if is_first and not (run.effects or run.rules.verified or run.rejected):
        reason = CUT_OFF if was_cut_off(run) else _NO_EFFECT
        return unjudged(run, "unknown", reason + hint)
    return None


def flaw_of_all(calls: Calls, yes: Calls | None) -> Trial | None:
    """`yes` are the calls after a yes, if these are those after a no."""
    run = calls.runs[-1]
    if calls.differences:
        reason = (
            f"two clean runs differ in their effects. {_KEEP_STATE} If part of a path is "
            "new each time, put * for it in a route.\n" + "\n".join(calls.differences[:10])
        )
        return unjudged(run, "unknown", reason)
    after = [effect for effect in run.effects if effect.round]
    if yes and after and not any(differences(run, yes)):
        what = f"a no had the very effects of a yes: {listed({e.step for e in after})}"
        same = finding("rejected-ran", what, *(e.applied for e in after), call=after[0].step)
        return unjudged(run, "unknown", _NO_FAULT, [same])
    return None


def shared_keys(calls: Calls) -> Iterator[Finding]:
    """Keys that the first and the last clean run both use, for bodies that differ."""
    earlier = {(effect.step, effect.key): effect for effect in calls.runs[0].effects if effect.key}
    run = calls.runs[-1]
    for effect in run.effects:
        if (other := earlier.get((effect.step, effect.key))) and not run.rule(effect).ignores_keys:
            fields = {name for name, _ in effect.shape.items() ^ other.shape.items()}
            fields |= effect.shape.keys() & set(effect.of_run)
            if fields := {name.removesuffix(WITHOUT_IDS) for name in fields}:
                what = (
                    f"{named(effect)} used the key {effect.key!r} in two runs, with different "
                    f"bodies (in {listed(fields)})"
                )
                yield finding("key-shared", what, effect.seq, call=effect.step)


def idle_answers(run: SweepTrace) -> Iterator[str]:
    """A yes that leads to no effect may have been ignored, unless the user says what is right."""
    before = [effect.route for effect in run.effects if not effect.round]
    counts = [(n, r.times) for n, r in enumerate(run.rules.routes, 1) if r.times is not None]
    counted = any(not due or before.count(number) < due for number, due in counts)
    if not (run.rejected or run.rules.verified or counted):
        for number, part in enumerate(run.plan.answers, 1):
            if not any(effect.round == number for effect in run.effects):
                yield (
                    f"{part} caused no effect, so it may have been ignored. Say what it should do, "
                    f"with times = N on a route or with --verify.\n{script_fault(run)}".rstrip()
                )
