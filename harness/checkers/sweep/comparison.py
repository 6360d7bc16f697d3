"""How a run's effects differ from those of the clean runs."""

from collections.abc import Iterator

from resume_conformance.harness.checkers.sweep.calls import Call, Calls, distinct
from resume_conformance.harness.checkers.sweep.causes import finding, listed, of_fields
from resume_conformance.harness.checkers.sweep.doubles import doubled
from resume_conformance.harness.checkers.sweep.losses import compensations, missing
from resume_conformance.harness.checkers.sweep.order import reordered
from resume_conformance.harness.checkers.sweep.resources import PATH, last_states, wrong_resources
from resume_conformance.harness.checkers.sweep.trace import SweepTrace, named
from resume_conformance.reports.history import Requested
from resume_conformance.reports.results import Finding


def differences(run: SweepTrace, calls: Calls) -> Iterator[Finding]:
    made, accepted = calls.assign(run.effects), compensations(run, calls)
    for request in (request for request in made[None] if request not in accepted):
        what = f"{named(request)} took effect, which it never does in a clean run"
        if undoes := run.rule(request).undoes:
            what = (
                f"{named(request)} took effect, and did not leave {undoes} and all after it undone"
            )
        yield finding("effect-unexpected", what, request.applied, call=request.step)
    wrong = wrong_resources(run, calls)
    for call in calls.effects:
        effects = distinct(made[call])
        yield from doubled(run, calls, call, effects) or _changed(
            run, calls, call, made[call], wrong
        )
        yield from _unanswered(run, calls, call, effects)
    yield from missing(run, calls, made)
    yield from last_states(run, calls)
    yield from reordered(run, calls)


def _changed(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested], wrong: dict[int, set[str]]
) -> Iterator[Finding]:
    for effect in effects:
        fields, events = calls.changed_in(call, effect), (run.fired, effect.applied)
        if others := wrong.get(effect.seq, set()) | (fields & {PATH}):
            where = "its path" if others == {PATH} else listed(others)
            name = named(effect, calls.title(call))
            what = f"{name} went to another resource than in a clean run: see {where}"
            yield finding("wrong-resource", what, *events, call=call.label, **of_fields(others))
        elif fields:
            name = named(effect, calls.title(call))
            what = f"{name} differed from the clean runs in {listed(fields)}"
            yield finding("effect-changed", what, *events, call=call.label, **of_fields(fields))


def _unanswered(
    run: SweepTrace, calls: Calls, call: Call, effects: list[Requested]
) -> Iterator[Finding]:
    """An effect may not come earlier than the answer that leads to it in a clean run."""
    rounds = sorted(request.round for request in distinct(call.requests))
    for effect, due in zip(effects, rounds, strict=False):
        if not effect.round and due:
            what = f"{named(effect, calls.title(call))} took effect before any answer was given"
            yield finding("unanswered", what, run.fired, effect.applied, call=call.label)
        elif effect.round < due:
            name = named(effect, calls.title(call))
            what = f"{name} took effect on answer {effect.round}, though it needs answer {due}"
            events = (run.spawned("duplicate"), effect.applied)
            yield finding("answer-strayed", what, *events, call=call.label)
