"""The conformance matrix, counted from trials."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

from resume_conformance.reports.results import (
    PROPERTIES,
    Property,
    Results,
    TargetResult,
    Trial,
    Verdict,
    worst,
)

MEANINGS: dict[Verdict, str] = {
    "pass": "the property was exercised, and it held",
    "fail": "the history shows a violation",
    "unknown": "the run gave no chance to judge",
    "unsupported": "the framework or its adapter has no API for it",
    "error": "a fault of the suite or the adapter, not of what it tests",
}
PLAINLY: dict[Property, str] = {
    "PC": "Finished steps are not redone.",
    "EO": "No call is doubled, lost or needlessly resent.",
    "FD": "A fork uses its own answer.",
    "CV": "Bad state and damaged stores are caught.",
    "CO": "One question takes one answer.",
    "RD": "Equal stores recover alike.",
    "LV": "The run gets to its end.",
}
OURS = {"reference": "ours", "control": "ours, faulty on purpose"}
COUNTS_MEAN = "fail 1/9 means 1 of 9 trials; unsupported trials are not counted."
INCOMPLETE = "INCOMPLETE: the run stopped before all of its trials had run."


@dataclass(frozen=True, slots=True)
class Cell:
    """Of `total` supported trials, `count` have the worst verdict."""

    verdict: Verdict
    count: int
    total: int

    @property
    def share(self) -> str:
        return f"{self.count}/{self.total}" if self.total else ""

    def __str__(self) -> str:
        return f"{self.verdict} {self.share}".strip()


@dataclass(frozen=True, slots=True)
class Row:
    target: TargetResult
    trials: tuple[Trial, ...]
    cells: dict[Property, Cell]

    @property
    def remark(self) -> str:
        return remark_on(self.target.id, self.target.workaround_for)

    @property
    def label(self) -> str:
        return f"{self.target.id} ({self.remark})" if self.remark else self.target.id


def remark_on(target: str, workaround_for: str) -> str:
    """Says so if a row's verdicts are not those of a framework as it is shipped."""
    if workaround_for:
        return f"our workaround for {workaround_for}"
    return OURS.get(framework_of(target), "")


def framework_of(target: str) -> str:
    return target.partition("/")[0]


def is_sweep(target: str) -> bool:
    return unpinned(target) == "sweep/program"


def is_parked(target: str) -> bool:
    return framework_of(target) == "parked"


def is_own_program(target: str) -> bool:
    """Whether a row is about the user's program, and not about a framework."""
    return is_sweep(target) or is_parked(target)


def short_list(ids: list[str]) -> str:
    """Ids with one prefix are listed as `langgraph/sync, /async`."""
    shown = ids[:1]
    for before, id_ in pairwise(ids):
        prefix, slash, rest = id_.partition("/")
        shown.append(slash + rest if slash and before.startswith(f"{prefix}/") else id_)
    return ", ".join(shown)


def unpinned(target: str) -> str:
    """The id without the `@version` by which merged results tell a target's rows apart."""
    return target.partition("@")[0]


def cells_of(trials: Iterable[Trial]) -> dict[Property, Cell]:
    seen: defaultdict[Property, list[Verdict]] = defaultdict(list)
    for trial in trials:
        for name, verdict in trial.verdicts.items():
            seen[name].append(verdict)
    return {name: _cell(seen[name]) for name in PROPERTIES if name in seen}


def _cell(verdicts: list[Verdict]) -> Cell:
    supported: list[Verdict] = [verdict for verdict in verdicts if verdict != "unsupported"]
    verdict = worst(verdicts)
    return Cell(verdict, supported.count(verdict), len(supported))


def matrix_of(trials: Iterable[Trial]) -> dict[Property, Verdict]:
    """The worst verdict of each property that some trial judged."""
    return {name: cell.verdict for name, cell in cells_of(trials).items()}


def rows_of(results: Results) -> list[Row]:
    """The rows that apply a workaround come last."""
    trials: defaultdict[str, list[Trial]] = defaultdict(list)
    for trial in results.trials:
        trials[trial.target].append(trial)
    return [
        Row(target, tuple(trials[target.id]), cells_of(trials[target.id]))
        for target in sorted(results.targets, key=lambda target: bool(target.workaround_for))
    ]


def columns_of(rows: Iterable[Row]) -> list[Property]:
    """The properties that were judged anywhere, in the contract's order."""
    judged = {name for row in rows for name in row.cells}
    return [name for name in PROPERTIES if name in judged]
