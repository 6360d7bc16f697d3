"""What a row's trials have to say, with each thing said once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from resume_conformance.reports.results import PROPERTIES, Finding, Trial, Verdict, worst
from resume_conformance.reports.text import counted


@dataclass(frozen=True, slots=True)
class Violation:
    """Findings of one kind on one target. `finding`, in `trial`, shows it best."""

    finding: Finding
    trial: Trial
    found: tuple[tuple[Finding, Trial], ...]

    @property
    def trials(self) -> list[Trial]:
        return list({trial.scenario: trial for _, trial in self.found}.values())

    @property
    def others(self) -> int:
        return len(self.trials) - 1

    @property
    def marks(self) -> list[str]:
        shared = [f"also in {counted(self.others, 'more trial')}"] if self.others else []
        announced = ["announced in its docs"] if self.finding.announced else []
        return announced + trial_marks(self.trial) + shared


@dataclass(frozen=True, slots=True)
class Reason:
    """Why `trials` have a verdict that is neither a pass nor a failure."""

    text: str
    trials: tuple[Trial, ...]


def verdict_of(trial: Trial) -> Verdict:
    return worst(trial.verdicts.values()) if trial.verdicts else "unknown"


def trial_marks(trial: Trial) -> list[str]:
    marks = []
    if trial.intermittent:
        marks.append(f"intermittent: {trial.failed_tries} of {trial.tries} tries")
    if trial.unconfirmed:
        marks.append("too rare to fail the gate")
    return marks


def violations_of(trials: Iterable[Trial]) -> list[Violation]:
    """Grouped by target, property and code, and ordered by property."""
    kinds: dict[tuple[str, str, str], list[tuple[Finding, Trial]]] = {}
    for trial in trials:
        for finding in trial.findings:
            kind = trial.target, finding.property, finding.code
            kinds.setdefault(kind, []).append((finding, trial))
    violations = []
    for found in kinds.values():
        # The example's rerun command should show the violation every time, if any does.
        finding, trial = min(found, key=lambda pair: bool(trial_marks(pair[1])))
        violations.append(Violation(finding, trial, tuple(found)))
    order = list(PROPERTIES)
    return sorted(violations, key=lambda violation: order.index(violation.finding.property))


def reasons_of(trials: Iterable[Trial], verdict: Verdict) -> list[Reason]:
    sharing: dict[str, list[Trial]] = {}
    for trial in trials:
        texts = (
            trial.reasons.get(name, "no reason was recorded")
            for name, given in trial.verdicts.items()
            if given == verdict
        )
        for text in dict.fromkeys(texts):
            sharing.setdefault(text, []).append(trial)
    return [Reason(text, tuple(shared)) for text, shared in sharing.items()]


def why_nothing_ran(trials: Sequence[Trial]) -> str:
    """The one reason for which all of these trials are unsupported, if there is one."""
    reasons = reasons_of(trials, "unsupported")
    if len(reasons) == 1 and all(verdict_of(trial) == "unsupported" for trial in trials):
        return f"every trial is unsupported: {reasons[0].text}"
    return ""
