"""Effects that a run lacks, and the two reasons for which it may."""

import math
from collections import Counter
from collections.abc import Iterator

from resume_conformance.harness.checkers.sweep.calls import Call, Calls, distinct
from resume_conformance.harness.checkers.sweep.causes import finding
from resume_conformance.harness.checkers.sweep.own_faults import failed_retry
from resume_conformance.harness.checkers.sweep.rules import covers
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, named
from resume_conformance.reports.history import Requested, Spawned
from resume_conformance.reports.results import Finding


def owed(run: SweepTrace, calls: Calls, answers: float = math.inf) -> list[Call]:
    """The calls that lack an effect after so many answers, with no excuse."""
    lacking = calls.lacking(run.effects, answers)
    return [] if compensations(run, calls) else [c for c in lacking if not may_lack(run, calls, c)]


def compensations(run: SweepTrace, calls: Calls) -> list[Requested]:
    """The effects that stand in for the rest of the run. They count only if the run stopped short,
    and if they reverse, once, each effect from the first one that can be reversed."""
    undoing = [effect for effect in run.effects if run.rule(effect).undoes]
    undoing = [effect for effect in undoing if not calls.nearest(effect)]
    if not (undoing and calls.lacking(run.effects)):
        return []
    others = [effect for effect in run.effects if effect not in undoing]
    undone: set[int] = set()
    for number, rule in enumerate(run.rules.routes, 1):
        due = [effect for effect in others if rule.undoes and covers(rule.undoes, effect.step)]
        made = [effect for effect in undoing if effect.route == number]
        if len(made) != len(due) or any(a.seq < b.seq for a, b in zip(made, due, strict=True)):
            return []
        undone.update(effect.seq for effect in due)
    stands = [effect for effect in others if effect.seq > min(undone) and effect.seq not in undone]
    return [] if stands else undoing


def may_lack(run: SweepTrace, calls: Calls, call: Call) -> bool:
    """A call that is sent at most once may be lost to a fault at that call, or just before it."""
    if not (run.rule(call.requests[0]).may_be_lost and run.fired) or run.plan.role == "parked":
        return False
    made = calls.assign(run.effects)[call]
    if len(distinct(call.requests)) - len(distinct(made)) > len(run.faults):
        return False
    if run.struck:
        return call in calls.nearest(run.struck)
    before = Counter(effect.step for effect in run.applied if effect.seq < run.fired)
    due = (e for e in calls.runs[0].effects if e.seq < call.requests[-1].seq)
    return not Counter(effect.step for effect in due if effect.step != call.label) - before


def missing(
    run: SweepTrace, calls: Calls, made: dict[Call | None, list[Requested]]
) -> Iterator[Finding]:
    """A missing effect counts only if the run claims success."""
    again = next((spawn for spawn in run.of(Spawned) if spawn.role == "again"), None)
    answers = math.inf
    if run.plan.judges == "all-or-none" and run.struck:
        answers = run.struck.round
        if not any(effect.round == answers for effect in run.effects):
            return
    if not (run.finished or again) or compensations(run, calls):
        return
    for call in calls.effects:
        effects = distinct(made[call])
        in_time = [e for e in effects if not (again and e.process == again.process)]
        due = distinct(request for request in call.requests if request.round <= answers)
        if len(in_time) >= len(due) or may_lack(run, calls, call):
            continue
        title = named(due[len(in_time)], calls.title(call, len(in_time)))
        if len(effects) >= len(due):
            what = f"the answer was lost: {title} took effect only once it was given again"
            yield finding("answer-lost", what, run.fired, effects[-1].applied, call=call.label)
        elif run.plan.role == "parked":
            what = f"after the server's restart the answer did nothing: {title} never took effect"
            yield finding("pause-lost", what, run.fired, run.end.seq, call=call.label)
        elif run.finished:
            retry = failed_retry(run)
            how = f"and {retry}" if retry else "though the run ended without an error"
            what = f"{title} never took effect, {how}"
            if run.plan.waited:
                what += f". If the server needs more than {run.plan.waited:g} s for it, add --until"
            events = (run.fired, run.end.seq)
            yield finding("effect-lost", what, *events, call=call.label, cause=_cause(run))


def _cause(run: SweepTrace) -> str:
    if run.crashed:
        return ""
    return (
        "stuck-after-error" if run.spawned("recover") or run.spawned("retry") else "error-ignored"
    )
