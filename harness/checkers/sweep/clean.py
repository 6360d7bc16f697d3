"""Judges the clean runs, with which every point is then compared."""

from resume_conformance.harness.checkers.sweep import own_faults
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.comparison import differences
from resume_conformance.harness.checkers.sweep.judge import (
    CUT_OFF,
    failure_of,
    unjudged,
    was_cut_off,
)
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, finding
from resume_conformance.reports.results import Trial

_NO_EFFECT = (
    "the clean run made no effect, so there is nothing to test. Send the program's calls to "
    "$RESUME_SERVICE_URL, or check its work with --verify. Reads and repeatable routes do not "
    "count. If it works in the background, add --until."
)
_KEEP_STATE = "Keep all state in $RESUME_STATE_DIR or under $RESUME_RUN_ID."
_NO_KILL = "no kill was tried"


def flaw(run: SweepTrace, is_first: bool) -> Trial | None:
    """The trial that says why a clean run is wrong, or gives nothing to compare with."""
    found = [
        *own_faults.unapproved(run),
        *own_faults.wrong_counts(run),
        *own_faults.failed_check(run),
    ]
    if not run.finished:
        opening = (
            "the clean run failed:"
            if is_first
            else f"the second clean run failed. {_KEEP_STATE} This time,"
        )
        # A run that was parked must take its answer.
        if (
            is_first
            and any(run.spawned(part) for part in run.plan.answers)
            and not _unscripted(run)
        ):
            found += own_faults.bad_end(run)
        return unjudged(run, "unknown", f"{opening} {failure_of(run)}{_unscripted(run)}", found)
    if (found and not _unscripted(run)) or any(own_faults.bad_requests(run)):
        return unjudged(run, "unknown", _NO_KILL, found)
    if found:
        return unjudged(run, "unknown", f"in the clean run, {found[0].message}.{_unscripted(run)}")
    if is_first and not (run.effects or run.plan.verified or run.rejected):
        reason = CUT_OFF if was_cut_off(run) else _NO_EFFECT
        return unjudged(run, "unknown", reason + _unscripted(run))
    return None


def flaw_of_pair(calls: Calls, yes: Calls | None) -> Trial | None:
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
        what = f"a no had the very effects of a yes: {own_faults.listed({e.step for e in after})}"
        return unjudged(
            run, "unknown", _NO_KILL, [finding("rejected-ran", what, *(e.applied for e in after))]
        )
    return None


def doubt(run: SweepTrace) -> Trial | None:
    """A yes that leads to no effect may have been ignored, unless the user says what is right."""
    before = [effect.counted_as for effect in run.effects if not effect.round]
    counted = any(not due or before.count(route) < due for route, due in run.plan.times.items())
    for number, part in enumerate(run.plan.answers, 1):
        if not (
            run.rejected
            or run.plan.verified
            or counted
            or any(e.round == number for e in run.effects)
        ):
            reason = (
                f"{part} caused no effect, so it may have been ignored. Say what it should do, "
                "with times = N on a route or with --verify."
            )
            return unjudged(run, "unknown", reason + _unscripted(run))
    return None


def without_points(run: SweepTrace) -> Trial:
    reason = (
        "the program makes no call and takes no answer. To kill it at its own writes, add "
        "--thorough, and keep its files in $RESUME_STATE_DIR or name its database with --store."
    )
    return unjudged(run, "unknown", reason)


def _unscripted(run: SweepTrace) -> str:
    """Real model clients cannot read the service's usual answer."""
    for request in (request for request in run.requests if request.unscripted):
        return (
            f"\n{request.step} is a model's API, and nothing says what to answer. Script it in "
            'the config, a turn at a time:\n[[model.turn]]\nsay = "Hello."'
        )
    return ""
