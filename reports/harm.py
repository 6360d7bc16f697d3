"""What a finding costs a user, from a short ranked list."""

from collections.abc import Iterable

from msgspec.structs import replace

from resume_conformance.reports.codes import CODES, SWEEP_CODES
from resume_conformance.reports.history import Event
from resume_conformance.reports.matrix import is_sweep
from resume_conformance.reports.results import Finding, Harm, Trial
from resume_conformance.reports.service_log import repeated_effects

# The worst comes first.
HARMS: dict[Harm, str] = {
    "unapproved": "acts without approval",
    "twice": "does it twice",
    "lost": "loses the run or the answer",
    "repeated-request": "repeats a request that only a key stops",
    "changed-data": "changes data",
    "repeated-work": "redoes finished work",
    "other": "breaks another rule",
}


def rank(harm: Harm) -> int:
    return list(HARMS).index(harm)


def harm_of(finding: Finding, trial: Trial) -> Harm:
    """The harm that is stored, or else that of its code."""
    if finding.harm:
        return finding.harm
    code = (SWEEP_CODES if is_sweep(trial.target) else CODES).get(finding.code)
    harm = code.harm if code else "other"
    if harm == "repeated-request" and not is_sweep(trial.target):
        # The repeat may have come with a new key, and then nothing stopped it.
        return "twice" if repeated_effects(trial.history) else harm
    return harm


def with_harms(trial: Trial) -> Trial:
    if all(finding.harm for finding in trial.findings):
        return trial
    findings = (replace(finding, harm=harm_of(finding, trial)) for finding in trial.findings)
    return replace(trial, findings=tuple(findings))


def unjudged_doubles(trial: Trial) -> list[tuple[Event, Event]]:
    """The effects that happened twice in a trial that has no verdict on that."""
    if is_sweep(trial.target) or trial.verdicts.get("EO") in ("pass", "fail"):
        return []
    return repeated_effects(trial.history)


def with_unjudged_doubles(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if unjudged_doubles(trial)]
