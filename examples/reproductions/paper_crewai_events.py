"""A restored Flow can redo a finished method if it checkpoints on `flow_created`, as "*" does.

Loading a checkpoint creates a Flow. That event's checkpoint, on another thread, empties the fields
that are being restored. It is a race, so each choice of events is tried several times.
"""

import io
import os
import sys
import tempfile
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Any

os.environ.update(CREWAI_DISABLE_TELEMETRY="true", CREWAI_TRACING_ENABLED="false")

from crewai.events.event_bus import crewai_event_bus
from crewai.flow.flow import Flow, FlowState, listen, start
from crewai.state import CheckpointConfig

FINISHED, TRIES = "method_execution_finished", 10
entered: list[str] = []


class Sale(Flow[FlowState]):
    @start()
    def charge(self) -> None:
        entered.append("charge")

    @listen(charge)
    def notify(self) -> None:
        entered.append("notify")
        if entered.count("notify") == 1:
            crewai_event_bus.flush()
            raise ConnectionError


def charges(*events: Any) -> int:
    entered.clear()
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        os.environ["CREWAI_STORAGE_DIR"] = folder
        with suppress(ConnectionError):
            Sale(checkpoint=CheckpointConfig(location=folder, on_events=list(events))).kickoff()
        crewai_event_bus.flush()
        newest = max(Path(folder).rglob("*.json"), key=os.path.getmtime)
        Sale.from_checkpoint(CheckpointConfig(restore_from=newest)).kickoff()
        crewai_event_bus.flush()
    return entered.count("charge")


CHOICES = [
    ("*",),
    (FINISHED,),
    (FINISHED, "flow_started", "method_execution_started", "method_execution_failed"),
    (FINISHED, "flow_created"),
]
doubled = [sum(charges(*events) == 2 for _ in range(TRIES)) for events in CHOICES]
for events, count in zip(CHOICES, doubled, strict=True):
    print(f"on_events={list(events)}: charged twice in {count} of {TRIES} tries")
sys.exit(0 if [count > 0 for count in doubled] == [True, False, False, True] else 1)
