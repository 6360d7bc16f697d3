"""Effects that happened more often than in a clean run, and why."""

from collections import defaultdict

from resume_conformance.harness.checkers.sweep.calls import Call, Calls, distinct
from resume_conformance.harness.checkers.sweep.causes import NAMED_LIKE_A_KEY, finding
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, named
from resume_conformance.reports.history import Requested
from resume_conformance.reports.results import Finding

DOUBLED = ("no-key", "key-changed", "started-over", "keys-ignored", "consumed-twice")
_SECOND_ANSWERS = ("duplicate", "race", "stale")


def doubled(run: SweepTrace, calls: Calls, call: Call, effects: list[Requested]) -> list[Finding]:
    # Calls that differ only in the ids that the service issued are still different calls.
    due = distinct(call.requests)
    most = max(map(len, _by_issued_ids(calls.runs[0], due)))
    same = max(_by_issued_ids(run, effects), key=len, default=[])
    if len(same) <= most:
        same, most = effects, len(due)
    if len(same) <= most:
        return []
    found = _finding(run, calls.title(call), same, most)
    if run.plan.role not in _SECOND_ANSWERS:
        return [found]
    return [
        found,
        finding("consumed-twice", "both answers were acted on", *found.events, call=call.label),
    ]


def is_evident(run: SweepTrace, found: Finding) -> bool:
    """Whether a doubled effect shows as one without the clean runs: its route has too many, the
    program had no answer to the first request, or a second answer after the end made the second."""
    pair = [r for r in run.applied if r.applied in found.events]
    if (found.code not in DOUBLED and found.code != "wrong-resource") or len(pair) != 2:
        return False
    first, second = pair
    times = run.rule(second).times
    too_many = times is not None and sum(e.route == second.route for e in run.effects) > times
    asked_again = any(request.repeats == first.seq and request.answered for request in run.requests)
    overlap = run.plan.role == "race" and second.seq < first.applied
    after_the_end = run.plan.role == "duplicate" and second.seq > run.spawned("duplicate") > 0
    return too_many or (not first.answered and not asked_again) or overlap or after_the_end


def _by_issued_ids(run: SweepTrace, requests: list[Requested]) -> list[list[Requested]]:
    groups = defaultdict(list)
    for request in requests:
        ids = (id_ for found in request.ids.values() for id_ in found)
        groups[frozenset(id_ for id_ in ids if id_ in run.issuers)].append(request)
    return list(groups.values())


def _finding(run: SweepTrace, title: str, effects: list[Requested], due: int) -> Finding:
    def likeness(pair: tuple[Requested, Requested]) -> tuple[bool, int, bool]:
        one, other = pair
        shared = len(one.fields.items() & other.fields.items())
        apart = one.process != other.process or one.seq < run.fired < other.seq
        return apart, shared, one is run.struck

    pairs = ((one, other) for i, other in enumerate(effects) for one in effects[:i])
    first, second = max(pairs, key=likeness)
    times = "twice" if (len(effects), due) == (2, 1) else f"{len(effects)} times instead of {due}"
    if second.resource:
        code, why = "wrong-resource", "it went to another path the second time"
    elif run.rule(second).ignores_keys:
        code, why = "keys-ignored", "the route ignores keys"
    elif not second.takes_key:
        code, why = "no-key", "this service takes no idempotency key"
    elif not (first.key and second.key):
        code, why = "no-key", "no idempotency key was sent"
    else:
        code, why = "key-changed", f"the key changed from {first.key!r} to {second.key!r}"
    if code == "key-changed" and _started_over(run, first):
        code, why = "started-over", f"the recovery started over, and {why}"
    what = f"{named(second, title)} took effect {times}: {why}"
    cause, line = _cause(run, code, first, second)
    events = (first.applied, second.applied, run.fired)
    return finding(code, what, *events, call=second.step, cause=cause, line=line)


def _cause(run: SweepTrace, code: str, first: Requested, second: Requested) -> tuple[str, str]:
    same = (name for name, _ in first.fields.items() & second.fields.items())
    if (
        code == "no-key"
        and second.takes_key
        and (key := min(filter(NAMED_LIKE_A_KEY.search, same), default=""))
    ):
        return "key-in-body", f'key-field = "{key}"'
    if code == "no-key" and "jsonrpc" in second.fields and not second.step.startswith("MCP "):
        return "may-be-a-read", second.step.rpartition(" ")[2]
    if run.plan.role in _SECOND_ANSWERS:
        return "consumed-twice", ""
    if code in ("started-over", "wrong-resource"):
        return "", ""
    if not run.was_cut_off(first):
        return "step-ran-again", ""
    if code == "key-changed" and first.process == second.process:
        return "new-key-on-retry", ""
    return "" if second.takes_key else "keys-ignored", ""


def _started_over(run: SweepTrace, first: Requested) -> bool:
    """Whether the recovery began with the run's first effect, which was done before the fault."""
    redone = next(
        (e for e in run.effects if e.process.startswith(("recover", "serve again"))), None
    )
    return bool(redone and redone.step == run.effects[0].step and not run.was_cut_off(first))
