"""Builds a history as it happens."""

import time
from typing import Any

from resume_conformance.harness.processes.output import Echo
from resume_conformance.reports.history import Event, EventKind


class Recorder:
    def __init__(self, echo: Echo | None = None) -> None:
        self.events: list[Event] = []
        self._echo = echo
        self._began = time.monotonic()

    def add(
        self,
        kind: EventKind,
        text: str,
        process: str = "",
        step: str = "",
        round_: int = 0,
        /,
        **detail: Any,
    ) -> Event:
        at = round(time.monotonic() - self._began, 4)
        event = Event(len(self.events), kind, text, process, step, round_, at, detail)
        self.events.append(event)
        if self._echo:
            self._echo(f"{event.seq:>4} {at:>7.3f}s {process or '-':<11} {kind:<8} {text}")
        return event
