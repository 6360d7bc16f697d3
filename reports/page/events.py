"""A history for the page's script, in rows and not objects, as events are most of its size."""

from collections.abc import Sequence
from itertools import groupby
from typing import TypeAlias

from resume_conformance.reports.files import encode_json
from resume_conformance.reports.history import Event
from resume_conformance.reports.matrix import is_sweep
from resume_conformance.reports.results import Finding, Trial
from resume_conformance.reports.service_log import request_fates
from resume_conformance.reports.text import counted, printable

MAX_DETAIL_CHARACTERS = 600
# A sweep has two points for each call, and each point every call, so long ones must be shortened.
LONGEST_WHOLE_POINT = 80
CONTEXT_EVENTS = 3
_ROUTINE = ("request", "effect", "model", "write", "check")
_DIGESTS = ("fields", "shape", "times")

# The seq, kind, process, text, time and detail; and the fate of a request that was not applied.
_Row: TypeAlias = tuple[int, str, str, str, float, str, str]


def as_text(value: object) -> str:
    return value if isinstance(value, str) else encode_json(value).decode()


def event_rows(trial: Trial, findings: Sequence[Finding]) -> list[_Row]:
    history = trial.history
    fates = {seq: fate for seq, fate in request_fates(history).items() if fate != "applied"}
    if not is_sweep(trial.target) or len(history) <= LONGEST_WHOLE_POINT:
        return [_row(event, fates.get(event.seq, "")) for event in history]
    notable = {event.seq for event in history if event.kind not in _ROUTINE}
    near = {seq + by for seq in notable for by in range(-CONTEXT_EVENTS, CONTEXT_EVENTS + 1)}
    # The event before an effect is its request.
    near.update(seq + by for finding in findings for seq in finding.events for by in (-1, 0))
    rows = []
    for shown, stretch in groupby(history, key=lambda event: event.seq in near):
        events = list(stretch)
        if shown or len(events) == 1:
            rows += [_row(event, fates.get(event.seq, "")) for event in events]
        else:
            text = f"{counted(len(events), 'event')} left out; results.json has them"
            rows.append((events[0].seq, "gap", "", text, round(events[0].at, 3), "", ""))
    return rows


def _row(event: Event, fate: str) -> _Row:
    shown = {} if event.kind == "plan" else event.detail
    detail = ", ".join(f"{k}: {as_text(v)}" for k, v in shown.items() if k not in _DIGESTS)
    if len(detail) > MAX_DETAIL_CHARACTERS:
        detail = f"{detail[:MAX_DETAIL_CHARACTERS]}... (results.json has the rest)"
    return (
        event.seq,
        event.kind,
        printable(event.process),
        printable(event.text or event.step),
        round(event.at, 3),
        printable(detail),
        fate,
    )
