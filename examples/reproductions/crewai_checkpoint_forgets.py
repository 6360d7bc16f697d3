"""Five things that a Flow restored from its newest checkpoint forgets."""

import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

os.environ.update(CREWAI_TRACING_ENABLED="false", CREWAI_DISABLE_TELEMETRY="true")

from crewai.events.event_bus import crewai_event_bus
from crewai.flow import HumanFeedbackPending, human_feedback
from crewai.flow.flow import Flow, FlowState, listen, or_, router, start
from crewai.state import CheckpointConfig

ran: list[str] = []
failing: list[str] = []


def work(name: str) -> None:
    crewai_event_bus.flush()  # Every earlier checkpoint is on disk.
    if name in failing:
        failing.remove(name)
        raise ConnectionError(name)
    ran.append(name)


class Pause:
    def request_feedback(self, context: Any, flow: Any) -> str:
        raise HumanFeedbackPending(context=context)


class Chain(Flow[FlowState]):
    @start()
    def prepare(self) -> str:
        work("prepare")
        return "invoice"

    @listen(prepare)
    def charge(self) -> str:
        work("charge")
        return "receipt"

    @listen(charge)
    def notify(self, receipt: str | None) -> None:
        work("notify")
        ran.append(f"got {receipt}")


class Routed(Flow[FlowState]):
    @start()
    def check(self) -> None:
        work("check")

    @router(check)
    def decide(self) -> str:
        work("decide")
        return "approved"

    @listen("approved")
    def ship(self) -> None:
        work("ship")


class Looping(Flow[FlowState]):
    @start()
    def open_batch(self) -> None:
        work("open_batch")

    @listen(or_(open_batch, "again"))
    def bill(self) -> None:
        work("bill")

    @router(bill)
    def more(self) -> str:
        return "again" if ran.count("bill") < 3 else "done"


class Approval(Flow[FlowState]):
    @start()
    def draft(self) -> None:
        work("draft")

    @listen(draft)
    @human_feedback(message="Send it?", provider=Pause())
    def review(self) -> None:
        work("review")

    @listen(review)
    def send(self) -> None:
        work("send")


def run_to_end(flow: type[Flow[FlowState]], *failures: str) -> list[str]:
    """Each method in `failures` raises once, and the run is restored after each."""
    ran.clear()
    failing.extend(failures)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["CREWAI_STORAGE_DIR"] = folder
        config = CheckpointConfig(location=folder, on_events=["method_execution_finished"])
        with suppress(ConnectionError):
            result = flow(checkpoint=config).kickoff()
            flow.from_pending(result.context.flow_id, checkpoint=config).resume("yes")
        for _ in failures:
            crewai_event_bus.flush()
            newest = max(Path(folder).rglob("*.json"), key=os.path.getmtime)
            with suppress(ConnectionError):
                flow().kickoff(from_checkpoint=config.model_copy(update={"restore_from": newest}))
    return list(ran)


twice = run_to_end(Chain, "charge", "notify")
argument = run_to_end(Chain, "notify")
routed = run_to_end(Routed, "ship")
looped = run_to_end(Looping, "bill")
answered = run_to_end(Approval, "send")
print(f"progress made after an earlier restore: {twice}")
print(f"the argument of a listener: {argument}")
print(f"the route that a router took: {routed}")
print(f"the later rounds of a loop of three: {looped}")
print(f"the methods that ran before a pause: {answered}")
forgotten = (
    twice.count("charge") == 2,
    "got None" in argument,
    "ship" not in routed,
    looped.count("bill") == 1,
    answered.count("draft") == 2,
)
sys.exit(not all(forgotten))
