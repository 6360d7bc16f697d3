"""How one trial differs from its entry in a baseline, and whether that fails the gate."""

from dataclasses import dataclass

from resume_conformance.reports.baseline import Baseline, spelling_in
from resume_conformance.reports.baseline_format import Entry
from resume_conformance.reports.matrix import unpinned
from resume_conformance.reports.results import PROPERTIES, Property, Trial, TryResult, Verdict

# A change for the worse counts once it has shown in this many tries,
WORSE_TRIES = 4
# or in at least two tries, and this share of all. docs/ci.md gives the odds.
WORSE_SHARE = 0.4
_RACY: set[Verdict | None] = {"pass", "fail", "unknown"}


@dataclass(frozen=True, slots=True)
class Change:
    """One property of one trial. A verdict of None means that it was not judged.

    `codes` are new kinds of finding in a property that failed before, too. `worse_tries` counts
    the tries in which anything about the trial was worse.
    """

    trial: Trial
    property: Property
    old: Verdict | None
    new: Verdict | None
    worse: bool
    codes: tuple[str, ...] = ()
    worse_tries: int = 0

    def fails_gate(self) -> bool:
        count, tries = self.worse_tries, self.trial.tries
        return self.worse and count >= min(tries, WORSE_TRIES, max(2, WORSE_SHARE * tries))

    def __str__(self) -> str:
        if self.codes:
            return f"{self.property} fails in a new way ({', '.join(self.codes)})"
        return f"{self.property} {self.old or 'new'} -> {self.new or 'not judged'}"


def counterpart(baseline: Baseline, target: str) -> str | None:
    """A target with a version in its id, and no entries, is held to those of the plain one."""
    own = spelling_in(baseline.targets, target)
    return own if own is not None else spelling_in(baseline.targets, unpinned(target))


def _entry_of(baseline: Baseline, trial: Trial) -> Entry | None:
    target = counterpart(baseline, trial.target)
    entries = baseline.targets[target].trials if target is not None else {}
    return entries.get(spelling_in(entries, trial.scenario) or trial.scenario)


def is_new(baseline: Baseline | None, trial: Trial) -> bool:
    """Whether this package got the trial after the baseline was written. It then fails no gate."""
    return bool(baseline and trial.catalog > baseline.catalog and not _entry_of(baseline, trial))


def trial_changes(baseline: Baseline, trial: Trial) -> list[Change]:
    if is_new(baseline, trial):
        return [Change(trial, name, None, new, False) for name, new in trial.verdicts.items()]
    entry = _entry_of(baseline, trial) or Entry()
    count = _worse_tries(entry, trial)
    changes = []
    for name in PROPERTIES:
        # The try that the trial shows comes first, but another may be worse in this property.
        tries = [each for each in (trial.shown(), *trial.varied) if _differs(entry, each, name)]
        if tries:
            worst = max(tries, key=lambda each: _is_worse(entry, each, name))
            old, new = entry.verdicts.get(name), worst.verdicts.get(name)
            worse, codes = _is_worse(entry, worst, name), _new_codes(entry, worst, name)
            changes.append(Change(trial, name, old, new, worse, codes, count))
    return changes


def _worse_tries(entry: Entry, trial: Trial) -> int:
    if trial.varied:
        return sum(any(_is_worse(entry, t, name) for name in PROPERTIES) for t in trial.varied)
    # Format 1 kept only the counts. Its gate stopped at the first try that was fine.
    alike = trial.failed_tries if trial.intermittent and trial.failed_tries else trial.tries
    return min(alike, trial.tries - trial.unconfirmed)


def _new_codes(entry: Entry, tried: TryResult, name: Property) -> tuple[str, ...]:
    """An entry that names no findings accepts any."""
    known = entry.findings.get(name) if entry.verdicts.get(name) == "fail" else None
    return tuple(code for code in tried.findings.get(name, ()) if known and code not in known)


def _differs(entry: Entry, tried: TryResult, name: Property) -> bool:
    old, new = entry.verdicts.get(name), tried.verdicts.get(name)
    if entry.varies_in(name) and {old, new} <= _RACY:
        return False
    return old != new or bool(_new_codes(entry, tried, name))


def _is_worse(entry: Entry, tried: TryResult, name: Property) -> bool:
    old, new = entry.verdicts.get(name), tried.verdicts.get(name)
    return _differs(entry, tried, name) and (old == "pass" or new in ("fail", "error"))
