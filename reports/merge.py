"""Joining the results of jobs that each ran a part."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace
from packaging.version import InvalidVersion, Version

from resume_conformance.reports.errors import InputError
from resume_conformance.reports.matrix import Row, matrix_of, rows_of, unpinned
from resume_conformance.reports.results import FORMAT, Results, TargetResult, Trial
from resume_conformance.reports.text import printable

# How a run across an upgrade names the version that it started on.
_BEFORE = " (before)"


@dataclass
class _Setup:
    """One target on one set of package versions: a row of the merged matrix."""

    target: TargetResult
    source: str
    trials: dict[str, tuple[str, Trial]] = field(default_factory=dict)

    def add(self, source: str, row: Row) -> None:
        known, other = self.target, row.target
        for trial in row.trials:
            if trial.scenario in self.trials:
                raise _refusal(
                    f"{self.trials[trial.scenario][0]} and {source} both have a result for "
                    f"{trial.scenario} on {other.id}. Give each job its own --target or --scenario."
                )
            self.trials[trial.scenario] = source, trial
        if known.settings != other.settings:
            raise _refusal(
                f"{self.source} and {source} ran {other.id} with different settings "
                f"({known.settings}; {other.settings}). Run its parts alike."
            )
        versions = {
            name: " / ".join(sorted(_spellings(name, known) | _spellings(name, other)))
            for name in known.versions | other.versions
        }
        notes = tuple(dict.fromkeys(known.notes + other.notes))
        self.target = replace(known, versions=versions, notes=notes)


def merge(parts: Sequence[tuple[str, Results]]) -> Results:
    """`parts` pairs each result with the name by which a refusal calls it.

    A target that ran on several versions gets a row for each, such as `langgraph/sync@1.2.9`.
    """
    setups: dict[str, dict[frozenset[tuple[str, str]], _Setup]] = {}
    for source, part in parts:
        for row in rows_of(part):
            of_target = setups.setdefault(unpinned(row.target.id), {})
            packages = frozenset(_packages(row.target).items())
            of_target.setdefault(packages, _Setup(row.target, source)).add(source, row)
    targets, trials = [], []
    for name in sorted(setups):
        for row_id, setup in _named(name, list(setups[name].values())):
            own = [replace(trial, target=row_id) for _, trial in setup.trials.values()]
            targets.append(replace(setup.target, id=row_id, matrix=matrix_of(own)))
            trials += own
    return Results(
        format=FORMAT,
        targets=tuple(targets),
        trials=tuple(trials),
        complete=all(part.complete for _, part in parts),
        tool_version=", ".join(sorted({part.tool_version for _, part in parts} - {""})),
        catalog=min(part.catalog for _, part in parts),
        created=max(part.created for _, part in parts),
        notes=tuple(dict.fromkeys(note for _, part in parts for note in part.notes)),
    )


def _refusal(message: str) -> InputError:
    return InputError(printable(message))


def _spellings(package: str, target: TargetResult) -> set[str]:
    return set(target.versions[package].split(" / ")) if package in target.versions else set()


def _packages(target: TargetResult) -> dict[str, str]:
    """Jobs may differ in their Python or Node and still fill one row."""
    return {
        name: f"{before}-to-{version}"
        if (before := target.versions.get(name + _BEFORE))
        else version
        for name, version in target.versions.items()
        if name not in ("python", "node") and not name.endswith(_BEFORE)
    }


def _named(name: str, setups: list[_Setup]) -> list[tuple[str, _Setup]]:
    """By the main package's version, and by the others that differ if that is not enough."""
    if len(setups) == 1:
        return [(setups[0].target.id, setups[0])]
    packages = [_packages(setup.target) for setup in setups]
    mains = [next(iter(versions.values()), "unknown") for versions in packages]
    ids = []
    for main, versions in zip(mains, packages, strict=True):
        rivals = [other for alike, other in zip(mains, packages, strict=True) if alike == main]
        differing = [
            f"{package}={version}"
            for package, version in versions.items()
            if any(rival.get(package) != version for rival in rivals)
        ]
        ids.append(f"{name}@{','.join([main, *differing])}")
    return sorted(zip(ids, setups, strict=True), key=lambda pair: _version_order(pair[0]))


def _version_order(row_id: str) -> list[tuple[bool, Version, str]]:
    """By PEP 440: 1.9, 1.10rc1, 1.10. What is not a version comes last."""
    order = []
    for text in re.split(r",[^=,]*=|-to-", row_id.partition("@")[2]):
        try:
            order.append((False, Version(text), ""))
        except InvalidVersion:
            order.append((True, Version("0"), text))
    return order
