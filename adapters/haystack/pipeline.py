"""A workflow as a Haystack `Pipeline`, which is resumed from the snapshot of its last error."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from haystack import Pipeline, component
from haystack.components.joiners import BranchJoiner
from haystack.core.errors import PipelineRuntimeError
from haystack.dataclasses.breakpoints import PipelineSnapshot

from resume_conformance import Ability, Adapter, Finished, Link, Outcome, Run, Step, Unsupported

State = dict[str, Any]
_OWN_STORAGE = "storage is left to the application"


@component
class StepComponent:
    """It takes the state from each step that it joins, and has an output for each next step."""

    def __init__(self, run: Run, link: Link) -> None:
        self._run, self._link = run, link
        inputs: dict[str, Any] = dict.fromkeys(link.joins or ["state"], State)
        outputs: dict[str, Any] = dict.fromkeys(link.next or ["result"], State)
        component.set_input_types(self, **inputs)
        component.set_output_types(self, **outputs)

    def run(self, **given: Any) -> dict[str, Any]:
        run, link = self._run, self._link
        state = run.defaults() | run.merged(run.defaults(), given.values())
        state |= run.step(cast(Step, link.node), state)
        following = [link.choose(state)] if link.chooses else link.next
        return dict.fromkeys(following or ["result"], state)


class SnapshotOnError(Adapter):
    supports = ("parallel", "loop")
    lacks: Mapping[Ability, str] = {
        "kill-in-step": "a snapshot is made only at an error or a breakpoint, so a crash has none",
        "questions": "a pipeline has no call for an answer: its breakpoints are for debugging",
        "typed-state": "a pipeline has no state: types are checked only when sockets are connected",
        "named-start": "no id finds a snapshot, so a second start is another run",
        "write-faults": _OWN_STORAGE,
        "damage-store": _OWN_STORAGE,
        "erase-store": _OWN_STORAGE,
        "concurrent-recovery": _OWN_STORAGE,
    }

    def open(self, run: Run) -> None:
        self._pipeline = _pipeline(run)

    def start(self, run: Run) -> Outcome:
        return self._go(run, {next(iter(run.links())): {"state": run.defaults()}})

    def recover(self, run: Run) -> Outcome:
        if (run.store / "ended").exists():
            raise Unsupported("a run that has ended has no snapshot to resume from")
        return self._go(run, {}, PipelineSnapshot.from_dict(json.loads(_file(run).read_text())))

    def _go(self, run: Run, data: State, snapshot: PipelineSnapshot | None = None) -> Outcome:
        try:
            outputs = self._pipeline.run(data, pipeline_snapshot=snapshot)
        except PipelineRuntimeError as error:
            if error.pipeline_snapshot:
                _file(run).write_text(json.dumps(error.pipeline_snapshot.to_dict()))
            raise
        (run.store / "ended").touch()
        return Finished(outputs.get(list(run.links())[-1], {}).get("result"))


def _pipeline(run: Run) -> Pipeline:
    pipeline, links = Pipeline(), run.links()
    for name, link in links.items():
        pipeline.add_component(name, StepComponent(run, link))
    for name, link in links.items():
        senders = [each.name for each in links.values() if name in each.next]
        socket = f"{name}.state"
        if len(senders) > 1 and not link.joins:  # A loop begins here.
            pipeline.add_component(f"{name}_joiner", BranchJoiner(State))
            pipeline.connect(f"{name}_joiner.value", socket)
            socket = f"{name}_joiner.value"
        for sender in senders:
            pipeline.connect(f"{sender}.{name}", f"{name}.{sender}" if link.joins else socket)
    return pipeline


def _file(run: Run) -> Path:
    return run.store / "snapshot.json"
