"""Gathers trials into results."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from msgspec.structs import replace

from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.reports.harm import with_harms
from resume_conformance.reports.history import Event
from resume_conformance.reports.matrix import matrix_of
from resume_conformance.reports.results import CATALOG, FORMAT, Results, TargetResult, Trial

_OUR_WORDS = ("status", "role", "treated_as", "kind", "trigger", "judges", "script")
_CALL_IDS = {
    "same": "After a crash in a tool, the tool-call id is the same, so it can serve as a key.",
    "changed": "After a crash in a tool, the tool-call id is new, so it is no use as a key.",
    "not shown": "Its tools are not shown the tool-call id.",
}


def results_of(
    rows: Iterable[TargetResult],
    trials: Sequence[Trial],
    *,
    complete: bool = True,
    notes: Sequence[str] = (),
) -> Results:
    targets = (_completed(row, [t for t in trials if t.target == row.id]) for row in rows)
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


def _completed(row: TargetResult, trials: Sequence[Trial]) -> TargetResult:
    call_ids = [
        _CALL_IDS[t.call_id] for t in trials if t.scenario == "agent/kill-in-tool" and t.call_id
    ]
    return replace(row, matrix=matrix_of(trials), notes=(*row.notes, *call_ids))


def hidden_history(history: Iterable[Event], hide: Redactor) -> tuple[Event, ...]:
    def shown(value: Any) -> Any:
        if isinstance(value, dict):
            return {hide(name): member for name, member in value.items()}
        if isinstance(value, list | tuple):
            return type(value)(map(shown, value))
        return hide(value) if isinstance(value, str) else value

    return tuple(
        replace(
            event,
            text=hide(event.text),
            step=hide(event.step),
            detail={n: v if n in _OUR_WORDS else shown(v) for n, v in event.detail.items()},
        )
        for event in history
    )


def hidden(trial: Trial, hide: Redactor) -> Trial:
    """Once more at the end, as a later run may have shown a word to be a secret."""
    return replace(
        trial,
        findings=tuple(
            replace(f, message=hide(f.message), advice=hide(f.advice), call=hide(f.call))
            for f in trial.findings
        ),
        reasons={name: hide(reason) for name, reason in trial.reasons.items()},
        notes=tuple(map(hide, trial.notes)),
        summary=hide(trial.summary),
        requests={hide(label): count for label, count in trial.requests.items()},
        effects={hide(label): count for label, count in trial.effects.items()},
        rerun=hide(trial.rerun),
        history=hidden_history(trial.history, hide),
    )
