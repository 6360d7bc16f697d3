"""Applies the checkers to a whole history."""

from collections.abc import Iterator, Sequence

from resume_conformance.harness.checkers.answers import consume_once
from resume_conformance.harness.checkers.determinism import recovery_determinism
from resume_conformance.harness.checkers.effects import effect_exactly_once
from resume_conformance.harness.checkers.forks import fork_determinism
from resume_conformance.harness.checkers.judgement import Judgement, conclude, refused
from resume_conformance.harness.checkers.liveness import liveness
from resume_conformance.harness.checkers.missed_faults import missed_fault
from resume_conformance.harness.checkers.prefix import prefix_continuation
from resume_conformance.harness.checkers.trace import Trace, traces
from resume_conformance.harness.checkers.validity import checkpoint_validity
from resume_conformance.reports.history import Event
from resume_conformance.reports.results import PROPERTIES, Property
from resume_conformance.scenarios.scenario import Scenario


def judged_properties(scenario: Scenario) -> list[Property]:
    return [name for name in PROPERTIES if name == "LV" or name in scenario.judges]


def judge(history: Sequence[Event]) -> dict[Property, Judgement]:
    """Each property is the worst of its runs. The history is all that this looks at."""
    every = traces(history)
    runs = [trace for trace in every if not trace.is_unharmed]
    unharmed = next((trace for trace in every if trace.is_unharmed), None)
    verdicts = {}
    for name in judged_properties(runs[0].scenario):
        parts = list(_judgements(name, runs, unharmed))
        findings = [finding for part in parts for finding in part.findings]
        verdicts[name] = conclude(findings, next((p.reason for p in parts if p.reason), ""))
    if doubt := missed_fault(runs[0]):
        # That a framework did not refuse is no fault, if it may have had nothing to refuse.
        for name, judged in verdicts.items():
            verdicts[name] = conclude((f for f in judged.findings if f.code != "no-refusal"), doubt)
    return verdicts


def needs_unharmed_run(scenario: Scenario, history: Sequence[Event]) -> bool:
    """Whether a verdict on a harmed run is waiting for the same run without the harm."""
    if scenario.raises_in_later_round:
        return refused(traces(history)[0].end)
    if "CV" not in scenario.judges or scenario.unharmed() == scenario:
        return False
    in_doubt = {name for name, judged in judge(history).items() if judged.verdict == "unknown"}
    return bool(in_doubt & {"CV", "CO"})


def _judgements(
    name: Property, runs: Sequence[Trace], unharmed: Trace | None
) -> Iterator[Judgement]:
    if name == "RD":
        yield recovery_determinism(runs)
        return
    for run in runs:
        match name:
            case "PC":
                yield prefix_continuation(run)
            case "EO":
                yield effect_exactly_once(run)
            case "FD":
                yield fork_determinism(run)
            case "CV":
                yield checkpoint_validity(run, unharmed)
            case "CO":
                yield consume_once(run, unharmed)
            case "LV":
                yield liveness(run, unharmed)
