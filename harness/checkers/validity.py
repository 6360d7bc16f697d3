"""CV, checkpoint validity."""

from collections.abc import Iterator
from itertools import dropwhile
from typing import Any

from resume_conformance.harness.checkers.effects import doubled_effects
from resume_conformance.harness.checkers.judgement import (
    PASS,
    Judgement,
    conclude,
    ending,
    refused,
    unfinished,
    unfired,
    violation,
)
from resume_conformance.harness.checkers.liveness import finished_correctly, refused_when_saved
from resume_conformance.harness.checkers.prefix import lost_state
from resume_conformance.harness.checkers.trace import Trace, is_odd
from resume_conformance.reports.history import (
    Entered,
    Reported,
    Stopped,
    TypedEvent,
)
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.faults import DAMAGES, REDEPLOYS
from resume_conformance.scenarios.graph.agent import ARGUMENT
from resume_conformance.scenarios.graph.state import EXTRA, EXTRA_DEFAULT, VALUE


def checkpoint_validity(trace: Trace, unharmed: Trace | None) -> Judgement:
    """Bad state is stopped at the step that made it; a damaged or missing store gets an error or
    a correct finish; ordinary values come back equal or are refused when saved; and a parked run
    survives a field being added or dropped. After a step is renamed, it goes on or is refused.

    A refusal shows something only beside the unharmed run: the same run without the harm.
    """
    if findings := [*_bad_values(trace), *_unnoticed_harm(trace), *_missing_default(trace)]:
        return conclude(findings)
    if refused_when_saved(trace):
        return _if_unharmed_run_finishes(unharmed, "the first run failed", PASS)
    if doubt := unfired(trace):
        return conclude([], doubt)
    if refused(trace.end):
        return _judge_refusal(trace, unharmed)
    if trace.workflow.value and (dropped := _judge_dropped_value(trace, unharmed)):
        return dropped
    if trace.faults(*REDEPLOYS) and _restarts(trace):
        return _judge_new_start(trace, unharmed)
    if trace.faults("redeploy-rename") and _falsely_finished(trace):
        what = "the run ended with no error, and with its work undone"
        silent = conclude([violation(trace, "rename-unnoticed", what, trace.end)])
        return _if_unharmed_run_finishes(unharmed, "the run left work undone", silent)
    return conclude([], unfinished(trace))


def _sightings(trace: Trace) -> Iterator[tuple[str, dict[str, Any], TypedEvent]]:
    """Who saw a state, that state, and the event that holds it."""
    for event in trace.events:
        if isinstance(event, Entered):
            yield event.step, event.state, event
        elif isinstance(event, Stopped) and event.state is not None:
            yield "the result", event.state, event


def _bad_values(trace: Trace) -> Iterator[Finding]:
    for who, state, event in _sightings(trace):
        for field, value in state.items():
            if is_odd(value) and field == VALUE:
                what = f"the {trace.workflow.value} value came back as {value['repr']}"
                yield violation(trace, "value-changed", what, event)
            elif is_odd(value):
                name = ARGUMENT if trace.workflow.turns else field
                what = f"{who} got {value['repr']} as {name}, against the declared schema"
                yield violation(trace, "invalid-seen", what, event)


def _restarts(trace: Trace) -> list[Entered]:
    """The entries into the first step, after the run had got beyond it."""
    first = trace.workflow.first.name
    beyond = dropwhile(lambda entry: entry.step == first, trace.of(Entered))
    return [entry for entry in beyond if entry.step == first]


def _unnoticed_harm(trace: Trace) -> Iterator[Finding]:
    for harm in trace.faults("erase", *DAMAGES):
        doubled = [f for f in doubled_effects(trace) if f.events[-1] > harm.seq]
        if restarts := [entry for entry in _restarts(trace) if entry.seq > harm.seq]:
            what = "the run silently started anew" + (", and repeated a call" if doubled else "")
            yield violation(trace, "silent-restart", what, restarts[0])
        elif doubled:
            what = "the run went on from the wrong place, and repeated a call"
            yield violation(trace, "damage-unnoticed", what, trace.end)
        elif _falsely_finished(trace):
            what = "the run went on with no error, and claimed success with work or state missing"
            yield violation(trace, "damage-unnoticed", what, trace.end)


def _falsely_finished(trace: Trace) -> bool:
    finished = trace.end.status == "finished"
    return finished and (not finished_correctly(trace) or any(lost_state(trace)))


def _judge_new_start(trace: Trace, unharmed: Trace | None) -> Judgement:
    """A new start is due to a renamed step only if the run has none without that."""
    if trace.faults("redeploy-rename") and unharmed and not _restarts(unharmed):
        what = "the run silently started anew"
        return conclude([violation(trace, "silent-restart", what, _restarts(trace)[0])])
    return conclude([], "the run began anew, so no old checkpoint met the new schema")


def _missing_default(trace: Trace) -> Iterator[Finding]:
    # A run that began anew has written the field itself.
    if _restarts(trace):
        return
    for redeploy in trace.faults("redeploy-add"):
        for entry in trace.of(Entered):
            expected = entry.seq > redeploy.seq and not trace.asks(entry)
            if expected and entry.state.get(EXTRA) != EXTRA_DEFAULT:
                what = f"{entry.step} did not get the new field's default"
                yield violation(trace, "default-missing", what, entry)


def _judge_dropped_value(trace: Trace, unharmed: Trace | None) -> Judgement | None:
    """A value is dropped with the whole checkpoint, which shows as a new start, or by itself."""
    value, restarts = f"the {trace.workflow.value} value", _restarts(trace)
    for who, state, event in _sightings(trace):
        due = event.step != trace.workflow.first.name or event in restarts
        if due and VALUE not in state:
            what = f"{value} had silently gone from the state that {who} got"
            symptom = f"{who} lacked {value}"
            if event in restarts:
                what, symptom = f"{value} had silently not been saved", "the run began anew"
            dropped = conclude([violation(trace, "value-dropped", what, event)])
            return _if_unharmed_run_finishes(
                None if unharmed and _restarts(unharmed) else unharmed, symptom, dropped
            )
    return None


def _judge_refusal(trace: Trace, unharmed: Trace | None) -> Judgement:
    end = trace.end
    if trace.faults("erase", "redeploy-rename", *DAMAGES):
        return _if_unharmed_run_finishes(unharmed, f"recovery {ending(end)}", PASS)
    if trace.faults("invalid-state") and end.status == "failed":
        return PASS
    if not (trace.workflow.value or trace.faults("invalid-state", *REDEPLOYS)):
        return conclude([], unfinished(trace))
    what = f"the run could not be resumed from its own store: {end.error}"
    rejected = conclude([violation(trace, "store-rejected", what, end)])
    if unharmed and _refused_differently(trace, unharmed):
        return rejected
    return _if_unharmed_run_finishes(unharmed, f"recovery {ending(end)}", rejected)


def _refused_differently(trace: Trace, unharmed: Trace) -> bool:
    """Where the unharmed run is refused too, a refusal of another kind still shows the harm,
    unless the framework merely raises each failed run's own error again."""
    differs = refused(unharmed.end) and _refusal(unharmed.end) != _refusal(trace.end)
    return differs and not (_echoes_failure(trace) and _echoes_failure(unharmed))


def _echoes_failure(trace: Trace) -> bool:
    first, *_ = (outcome for outcome in trace.of(Reported) if refused(outcome))
    return first.process != trace.end.process and _refusal(first) == _refusal(trace.end)


def _refusal(event: Stopped) -> tuple[str, str]:
    """Its status and the type of its error."""
    return event.status, event.error.partition(":")[0]


def _if_unharmed_run_finishes(unharmed: Trace | None, what: str, judgement: Judgement) -> Judgement:
    """The judgement stands only if the same run, unharmed, goes right."""
    if unharmed and finished_correctly(unharmed):
        return judgement
    return conclude([], f"{what}, and the same run without the harm did no better")
