"""Whether effects went to the right resources, when the ids of those are new in each run.

An id is known by where it came from: the call whose response issued it, an earlier effect that
named it, or nowhere.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator

from resume_conformance.harness.checkers.sweep.calls import Call, Calls, distinct
from resume_conformance.harness.checkers.sweep.causes import finding
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, named
from resume_conformance.reports.history import Requested
from resume_conformance.reports.results import Finding

PATH = ":path"
_NEW, _SEEN = "new", "seen"

_Origins = tuple[Call | str | None, ...]


def wrong_resources(run: SweepTrace, calls: Calls) -> dict[int, set[str]]:
    """By the `seq` of each effect, the fields whose ids have another origin than usual."""
    first, *others = (_origins(clean, calls) for clean in calls.runs)
    wrong = defaultdict(set)
    for place, found in _origins(run, calls).items():
        due = Counter(first.get(place, {}).values())
        if not due or any(Counter(other.get(place, {}).values()) != due for other in others):
            continue
        for seq, origins in found.items():
            if due[origins] <= 0 and len(found) <= len(first[place]):
                wrong[seq].add(place[1])
            due[origins] -= 1
    return wrong


def last_states(run: SweepTrace, calls: Calls) -> Iterator[Finding]:
    """PUT and DELETE may be repeated, but an old one must not come after a newer one."""

    def last(trace: SweepTrace) -> dict[int, Call | None]:
        newest = {effect.resource: effect for effect in trace.effects if effect.resource}
        return {e.seq: next(iter(calls.nearest(e)), None) for e in newest.values()}

    first, *others = (Counter(last(clean).values()) for clean in calls.runs)
    if run.finished and all(other == first for other in others) and not calls.lacking(run.effects):
        for seq, call in last(run).items():
            if call and call not in first and (effect := run.request(seq)):
                what = f"{named(effect, calls.title(call))} came last, and undid a later change"
                yield finding("effect-changed", what, run.fired, effect.applied, call=call.label)


def _origins(run: SweepTrace, calls: Calls) -> dict[tuple[Call, str], dict[int, _Origins]]:
    """For each call and field, by the `seq` of each effect, the origin of each id in it."""
    made = calls.assign(run.effects)
    call_of = {e.seq: call for call, effects in made.items() for e in distinct(effects) if call}
    found: dict[tuple[Call, str], dict[int, _Origins]] = defaultdict(dict)
    seen: set[str] = set()

    def origin(id_: str, effect: Requested) -> Call | str | None:
        if (issuer := run.issuers.get(id_)) and issuer.seq < effect.seq:
            return next(iter(calls.nearest(issuer)), None)
        return _SEEN if id_ in seen else _NEW

    # In the clean run's order, so that it does not matter which of two parallel calls came first.
    rank = {call: number for number, call in enumerate(calls.all)}
    known = (effect for effect in run.effects if effect.seq in call_of)
    for effect in sorted(known, key=lambda effect: rank[call_of[effect.seq]]):
        for field, ids in effect.ids.items():
            found[call_of[effect.seq], field][effect.seq] = tuple(origin(i, effect) for i in ids)
        seen.update(id_ for ids in effect.ids.values() for id_ in ids)
    return found
