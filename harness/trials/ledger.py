"""Records one run's events, and keeps the counts that the driver decides by."""

from collections import Counter
from copy import copy

from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.reports.history import Entered, Returned, TypedEvent
from resume_conformance.scenarios.graph.links import Visit


class Ledger:
    def __init__(self, recorder: Recorder) -> None:
        self.entered: Counter[Visit] = Counter()
        self.returned: set[Visit] = set()
        self.values_seen: set[str] = set()
        self._recorder = recorder

    def add(self, event: TypedEvent) -> None:
        self._recorder.add(event)
        if isinstance(event, Entered):
            self.entered[event.step, event.round] += 1
            self.values_seen.update(v for v in event.state.values() if isinstance(v, str))
        elif isinstance(event, Returned):
            self.returned.add((event.step, event.round))

    def branch(self) -> "Ledger":
        """A ledger that goes on from here, in the same history."""
        other = Ledger(self._recorder)
        other.entered, other.values_seen = copy(self.entered), copy(self.values_seen)
        return other
