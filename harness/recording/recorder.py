"""Builds a history as it happens."""

import time
from typing import TypeVar

from resume_conformance.harness.processes.output import Echo
from resume_conformance.reports.history import Event, TypedEvent

E = TypeVar("E", bound=TypedEvent)


class Recorder:
    def __init__(self, echo: Echo | None = None) -> None:
        self.events: list[TypedEvent] = []
        self._echo = echo
        self._began = time.monotonic()

    def restart_clock(self) -> None:
        """For a run that has waited for its turn."""
        self._began = time.monotonic()

    def add(self, event: E) -> E:
        event.seq, event.at = len(self.events), round(time.monotonic() - self._began, 4)
        self.events.append(event)
        if self._echo:
            who, kind = event.process or "-", event.stored().kind
            self._echo(f"{event.seq:>4} {event.at:>7.3f}s {who:<11} {kind:<8} {event.text}")
        return event

    def history(self) -> tuple[Event, ...]:
        return tuple(event.stored() for event in self.events)
