"""Recognises the known causes of a target's findings."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from resume_conformance.adapters.target import Known, Target
from resume_conformance.reports.history import Event
from resume_conformance.reports.results import Cause, Finding
from resume_conformance.scenarios.needs import needs
from resume_conformance.scenarios.scenario import Scenario


def known_cause(
    target: Target, scenario: Scenario, finding: Finding, history: Sequence[Event]
) -> Known | None:
    faults = [name for fault in scenario.faults for name in (fault.kind, fault.then) if name]
    shapes = [*needs(scenario), *([f"value:{value}"] if (value := scenario.workflow.value) else [])]
    raised = [history[seq].detail.get("error", "") for seq in finding.events]
    errors = [*raised, *(error.partition(":")[0] for error in raised)]
    for known in target.known:
        if (
            finding.property in known.properties
            and _fits(known.codes, [finding.code])
            and _fits(known.scenarios, [scenario.id])
            and (not known.faults or _fits(known.faults, faults))
            and (not known.shapes or _fits(known.shapes, shapes))
            and (not known.errors or _fits(known.errors, errors))
        ):
            return known
    return None


def causes_of(target: Target) -> tuple[Cause, ...]:
    """Each of a target's causes that has an id, once."""
    causes: dict[str, Cause] = {}
    for known in target.known:
        if known.id and known.id not in causes:
            causes[known.id] = Cause(
                known.id,
                known.title or known.id,
                advice=known.advice,
                announced=known.announced,
                upstream_report=known.upstream_report,
                reproduction=known.reproduction,
                workaround=known.workaround,
                since=known.since,
            )
    return tuple(causes.values())


def _fits(globs: Collection[str], names: Collection[str]) -> bool:
    return any(fnmatchcase(name, glob) for glob in globs for name in names)
