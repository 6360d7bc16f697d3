"""Gathers trials into results."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib import metadata

from msgspec.structs import replace

from resume_conformance.reports.harm import with_harms
from resume_conformance.reports.matrix import matrix_of
from resume_conformance.reports.results import CATALOG, FORMAT, Results, TargetResult, Trial


def results_of(
    rows: Iterable[TargetResult],
    trials: Sequence[Trial],
    *,
    complete: bool = True,
    notes: Sequence[str] = (),
) -> Results:
    targets = (replace(r, matrix=matrix_of(t for t in trials if t.target == r.id)) for r in rows)
    return Results(
        FORMAT,
        tuple(targets),
        tuple(map(with_harms, trials)),
        complete=complete,
        tool_version=metadata.version("resume-conformance"),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        notes=tuple(notes),
        catalog=CATALOG,
    )
