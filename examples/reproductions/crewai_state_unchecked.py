"""A Flow checks its state neither as it is written, nor for what a store loses or mangles."""

import json
import os
import sys
import tempfile
from pathlib import Path

os.environ |= {"CREWAI_DISABLE_TELEMETRY": "true", "CREWAI_TRACING_ENABLED": "false"}

from crewai.events.event_bus import crewai_event_bus
from crewai.flow.flow import Flow, FlowState, listen, start
from crewai.flow.persistence import SQLiteFlowPersistence, persist
from crewai.state import CheckpointConfig

IMAGE = b"\x89PNG\x00\xff"
seen: list[object] = []


class Order(FlowState):
    total: int = 0
    image: bytes = b""


class Priced(Flow[Order]):
    @start()
    def price(self) -> None:
        self.state.total = json.loads('"a lot"')

    @listen(price)
    def charge(self) -> None:
        seen.append(self.state.total)


class Scanned(Flow[Order]):
    @start()
    def scan(self) -> None:
        seen.append(self.state.image)
        self.state.image = IMAGE


class Totalled(Flow[Order]):
    @start()
    def add_up(self) -> None:
        self.state.total = 42


with tempfile.TemporaryDirectory() as folder:
    os.environ["CREWAI_STORAGE_DIR"] = folder
    config = CheckpointConfig(location=folder, on_events=["method_execution_finished"])

    Priced().kickoff()
    total = seen.pop()

    Scanned(checkpoint=config).kickoff()
    crewai_event_bus.flush()  # Checkpoints are written on another thread.
    saved = len(list(Path(folder).rglob("*.json")))

    Totalled(checkpoint=config).kickoff()
    crewai_event_bus.flush()
    [file] = Path(folder).rglob("*.json")
    checkpoint = json.loads(file.read_text())
    del checkpoint["entities"][0]["checkpoint_state"]
    file.write_text(json.dumps(checkpoint))
    restored = Totalled.from_checkpoint(CheckpointConfig(restore_from=file))
    restored.kickoff()

    @persist(SQLiteFlowPersistence())
    class PersistedScan(Flow[Order]):
        scan = Scanned.__dict__["scan"]

    for _ in range(2):
        PersistedScan().kickoff(inputs={"id": "order-1"})

print(f"a field declared as int reached the next method as {total!r}")
print(f"a run with bytes in its state ended without an error, and with {saved} checkpoints")
print(f"a checkpoint without its state finished with total={restored.state.total}, not 42")
print(f"@persist gave {IMAGE!r} back as {seen[-1]!r}")
mangled = seen[-1] not in (IMAGE, b"")
sys.exit(not (total == "a lot" and saved == 0 and restored.state.total == 0 and mangled))
