"""What a row's trials have to say, with each thing said once."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from resume_conformance.reports.codes import CODES
from resume_conformance.reports.harm import harm_of, rank
from resume_conformance.reports.results import (
    PROPERTIES,
    Cause,
    Finding,
    Harm,
    Property,
    TargetResult,
    Trial,
    Verdict,
    worst,
)
from resume_conformance.reports.text import counted


@dataclass(frozen=True, slots=True)
class Violation:
    """The findings of one target that share a cause, or else a code. `finding`, in `trial`, shows
    the worst of it. Where the cause is not a known one, `cause` is made from that finding."""

    cause: Cause
    harm: Harm
    finding: Finding
    trial: Trial
    found: tuple[tuple[Finding, Trial], ...]

    @property
    def trials(self) -> list[Trial]:
        return list({trial.scenario: trial for _, trial in self.found}.values())

    @property
    def properties(self) -> list[Property]:
        broken = {finding.property for finding, _ in self.found}
        return [name for name in PROPERTIES if name in broken]

    @property
    def own_marks(self) -> list[str]:
        announced = ["announced in its docs"] if self.cause.announced else []
        return announced + trial_marks(self.trial)

    @property
    def also_in(self) -> str:
        others = len(self.trials) - 1
        return f"also in {counted(others, 'more trial')}" if others else ""

    @property
    def marks(self) -> list[str]:
        return [*self.own_marks, *filter(None, [self.also_in])]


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


def group_of(finding: Finding) -> str:
    """What the findings of one violation have in common, within a target."""
    return finding.cause or f"{finding.property}-{finding.code}"


def cause_of(finding: Finding, target: TargetResult | None) -> Cause:
    for cause in target.causes if target else ():
        if cause.id == finding.cause:
            return cause
    title = CODES[finding.code].title if finding.code in CODES else finding.code
    return Cause(group_of(finding), title, finding.advice, finding.announced)


def violations_of(trials: Iterable[Trial], targets: Iterable[TargetResult] = ()) -> list[Violation]:
    """The worst harm comes first. `targets` hold the known causes."""
    groups: dict[tuple[str, str], list[tuple[Finding, Trial]]] = {}
    for trial in trials:
        for finding in trial.findings:
            groups.setdefault((trial.target, group_of(finding)), []).append((finding, trial))
    by_id = {target.id: target for target in targets}
    violations = []
    for found in groups.values():
        # The example's rerun command should show the violation every time, if any does.
        finding, trial = min(
            found, key=lambda pair: (rank(harm_of(*pair)), bool(trial_marks(pair[1])))
        )
        cause = cause_of(finding, by_id.get(trial.target))
        violations.append(Violation(cause, harm_of(finding, trial), finding, trial, tuple(found)))
    return sorted(violations, key=lambda violation: rank(violation.harm))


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


def stopped_by(trial: Trial) -> Finding | None:
    """The finding that lost the run, which is why the trial's other properties are unknown."""
    lost = (finding for finding in trial.findings if harm_of(finding, trial) == "lost")
    return min(lost, key=lambda finding: finding.property != "LV", default=None)


def why_nothing_ran(trials: Sequence[Trial]) -> str:
    """The one reason for which all of these trials are unsupported, if there is one."""
    reasons = reasons_of(trials, "unsupported")
    if len(reasons) == 1 and all(verdict_of(trial) == "unsupported" for trial in trials):
        return f"every trial is unsupported: {reasons[0].text}"
    return ""
