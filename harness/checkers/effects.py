"""EO, effect exactly once."""

from collections import defaultdict
from collections.abc import Iterator

from resume_conformance.harness.checkers.agents import invented_arguments
from resume_conformance.harness.checkers.judgement import (
    Judgement,
    conclude,
    never,
    unfinished,
    violation,
)
from resume_conformance.harness.checkers.progress import repeats
from resume_conformance.harness.checkers.trace import Trace, visit
from resume_conformance.reports.history import Applied, Entered, Requested, TypedEvent
from resume_conformance.reports.results import Finding
from resume_conformance.scenarios.graph.links import Visit, route


def effect_exactly_once(trace: Trace) -> Judgement:
    """No call has two effects, and no call of a finished step is requested again after a settled
    kill or a pause. A missing effect fails only if the run claims success."""
    doubled = list(doubled_effects(trace))
    # A repeated request is the lesser symptom of what doubles an effect.
    findings = doubled or list(_repeated_calls(trace))
    for call in missing_effects(trace):
        what = f"the run claimed success, but {never('took effect', call)}"
        findings.append(violation(trace, "effect-missing", what, trace.end))
    return conclude([*invented_arguments(trace), *findings], unfinished(trace))


def doubled_effects(trace: Trace) -> Iterator[Finding]:
    by_call: dict[Visit, list[TypedEvent]] = defaultdict(list)
    for effect in trace.of(Applied):
        by_call[visit(effect)].append(effect)
    for (step, _), effects in by_call.items():
        if len(effects) > 1:
            noun = "charges" if step == "charge" else "effects"
            what = f"{step} ran again with a new key: {len(effects)} {noun}"
            yield violation(trace, "effect-doubled", what, *effects[:2])


def _repeated_calls(trace: Trace) -> Iterator[Finding]:
    for finished_by, request in repeats(trace, Requested):
        what = f"the finished {request.step} was requested again; only its key stopped a repeat"
        yield violation(trace, "call-repeated", what, finished_by, request)


def expected_visits(trace: Trace) -> list[Visit]:
    """The whole route, by the answers in the result, or else by those that steps saw."""
    seen = {k: v for entry in trace.of(Entered) for k, v in entry.state.items()}
    visits = route(trace.workflow.blocks, seen | (trace.end.state or {}))
    return [due for due in visits if due[0] not in trace.optional]


def missing_effects(trace: Trace) -> list[Visit]:
    if trace.end.status != "finished":
        return []
    applied = set(map(visit, trace.of(Applied)))
    calls = (v for v in expected_visits(trace) if trace.workflow.steps[v[0]].calls)
    return [call for call in calls if call not in applied]
