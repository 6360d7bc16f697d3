"""The gate: how a run differs from a baseline, and whether that is for the worse."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby

from resume_conformance.reports.baseline import Baseline, baseline_of
from resume_conformance.reports.changes import Change, counterpart, trial_changes
from resume_conformance.reports.matrix import INCOMPLETE, rows_of, unpinned
from resume_conformance.reports.results import Property, Results, Trial
from resume_conformance.reports.text import counted, main_version, printable, versions_text

_FAILING = ("fail", "error")


@dataclass(frozen=True, slots=True)
class Vanished:
    """Selected entries of the baseline that have no trial. `whole`: nor has their target."""

    target: str
    scenarios: tuple[str, ...]
    whole: bool


@dataclass(frozen=True, slots=True)
class Comparison:
    """`versions` says, for each target, what it went from and to."""

    changes: tuple[Change, ...]
    vanished: tuple[Vanished, ...]
    versions: dict[str, str]
    trials: int
    complete: bool

    @property
    def regressions(self) -> list[Change]:
        return [change for change in self.changes if change.fails_gate()]

    @property
    def failed(self) -> bool:
        return bool(self.regressions or self.vanished or not self.complete or not self.trials)


def compare(
    baseline: Baseline, results: Results, selected: Callable[[str, str], bool]
) -> Comparison:
    """`selected(target, scenario)` says whether the run should have had that trial."""
    changes: list[Change] = []
    vanished: list[Vanished] = []
    versions = {}
    compared = set()
    for row in rows_of(results):
        if not row.trials:
            continue
        name = row.target.id
        changes += (change for trial in row.trials for change in trial_changes(baseline, trial))
        known_as = counterpart(baseline, name)
        if known_as is None:
            versions[name] = _upgrade({}, row.target.versions)
            continue
        compared.add(known_as)
        old = baseline.targets[known_as]
        versions[name] = _upgrade(old.versions, row.target.versions)
        ran = {trial.scenario.casefold() for trial in row.trials}
        missing = [s for s in old.trials if s.casefold() not in ran and selected(known_as, s)]
        if missing:
            vanished.append(Vanished(name, tuple(missing), whole=False))
    for name, old in baseline.targets.items():
        if name not in compared and (missing := [s for s in old.trials if selected(name, s)]):
            vanished.append(Vanished(name, tuple(missing), whole=True))
            versions[name] = f"was {versions_text(old.versions)}" if old.versions else ""
    # What an incomplete run did not get to has not vanished.
    gone = tuple(vanished) if results.complete else ()
    return Comparison(tuple(changes), gone, versions, len(results.trials), results.complete)


def diff(old: Results, new: Results) -> Comparison:
    """A target's only version in `old` is compared with every version of it in `new`."""
    targets = baseline_of(old).targets
    plain_ids = [unpinned(name) for name in targets]
    renamed = {
        plain if plain_ids.count(plain) == 1 else name: target
        for plain, (name, target) in zip(plain_ids, targets.items(), strict=True)
    }
    return compare(Baseline(renamed, old.catalog), new, lambda target, scenario: True)


def _upgrade(old: dict[str, str], new: dict[str, str]) -> str:
    main = main_version(new)
    if not old:
        return main
    moved = [
        f"{package} {old.get(package, 'absent')} -> {new.get(package, 'absent')}"
        for package in new | old
        if old.get(package) != new.get(package)
    ]
    return ", ".join(moved) or f"{main}, as before"


def describe(comparison: Comparison) -> str:
    worse = [change for change in comparison.changes if change.worse]
    rest = [change for change in comparison.changes if not change.worse]
    sections = {
        "Worse": [*_listing(comparison, comparison.regressions), *_vanished(comparison)],
        "Worse in too few tries to fail the gate (--repeat N tries more often)": _listing(
            comparison, [change for change in worse if not change.fails_gate()]
        ),
        "Better": _listing(comparison, [c for c in rest if c.old and c.new == "pass"]),
        "Neither better nor worse": _listing(
            comparison, [c for c in rest if c.old and c.new != "pass"]
        ),
        "New, and not failing": _additions(comparison, [c for c in rest if not c.old]),
        "New in this release of resume-conformance, and failing (--update-baseline records them)": (
            _listing(comparison, [c for c in rest if not c.old and c.new in _FAILING])
        ),
    }
    lines = [line for title, body in sections.items() if body for line in (f"{title}:", *body, "")]
    return "\n".join(map(printable, [*lines, _conclusion(comparison)]))


def _heading(comparison: Comparison, target: str) -> str:
    versions = comparison.versions[target]
    return f"  {target} ({versions})" if versions else f"  {target}"


def _listing(comparison: Comparison, changes: list[Change]) -> list[str]:
    lines = []
    for target, of_target in groupby(changes, lambda change: change.trial.target):
        lines.append(_heading(comparison, target))
        for scenario, group in groupby(of_target, lambda change: change.trial.scenario):
            of_trial = list(group)
            first, trial = of_trial[0], of_trial[0].trial
            tried = first.worse and trial.tries > 1
            often = f" (in {first.worse_tries} of {trial.tries} tries)" if tried else ""
            lines.append(f"    {scenario}: {', '.join(map(str, of_trial))}{often}")
            if first.worse:
                why = [*explanations(trial, [change.property for change in of_trial]), trial.rerun]
                lines += (f"      {line}" for line in why if line)
    return lines


def explanations(trial: Trial, properties: list[Property]) -> list[str]:
    """The trial's findings and reasons for these properties, each once."""
    found = [finding.message for finding in trial.findings if finding.property in properties]
    return list(dict.fromkeys(found + [trial.reasons[p] for p in properties if p in trial.reasons]))


def _vanished(comparison: Comparison) -> Iterator[str]:
    for gone in comparison.vanished:
        yield _heading(comparison, gone.target)
        if gone.whole:
            yield f"    vanished, with {counted(len(gone.scenarios), 'trial')}"
            yield "      Install it again, or take it out of the selection or the baseline."
        else:
            yield from (f"    {scenario}: vanished" for scenario in gone.scenarios)


def _additions(comparison: Comparison, changes: list[Change]) -> list[str]:
    failing = {
        (c.trial.target, c.trial.scenario)
        for c in comparison.changes
        if c.worse or (not c.old and c.new in _FAILING)
    }
    lines = []
    for target, group in groupby(changes, lambda change: change.trial.target):
        scenarios = {c.trial.scenario for c in group if (target, c.trial.scenario) not in failing}
        if scenarios:
            lines.append(f"{_heading(comparison, target)}: {counted(len(scenarios), 'trial')}")
    return lines


def _conclusion(comparison: Comparison) -> str:
    if not comparison.complete:
        return f"The gate fails. {INCOMPLETE}"
    if not comparison.trials and not comparison.vanished:
        return "The gate fails: no trial was run."
    if comparison.failed:
        worse = len({(c.trial.target, c.trial.scenario) for c in comparison.regressions})
        worse += sum(len(gone.scenarios) for gone in comparison.vanished)
        return f"The gate fails: {counted(worse, 'trial')} changed for the worse."
    outcome = "nothing is worse" if comparison.changes else "nothing changed"
    return f"The gate passes: {outcome} in {counted(comparison.trials, 'trial')}."
