"""Agent Framework's own runner, with a checkpoint file after each superstep."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import is_dataclass
from enum import Enum
from typing import Any, get_args

from agent_framework import FileCheckpointStorage
from pydantic import BaseModel

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Damage,
    Finished,
    Outcome,
    Parked,
    Run,
    damaged_json,
    watch_writes,
)
from resume_conformance.adapters.agent_framework import releases
from resume_conformance.adapters.agent_framework.graph import (
    NO_API,
    SHAPES,
    Progress,
    build,
    workflow_name,
)


class Storage(FileCheckpointStorage):
    def __init__(self, run: Run) -> None:
        own_types = [Progress, *(m for f in run.fields.values() for m in _models_in(f.type))]
        allowed = [f"{kind.__module__}:{kind.__qualname__}" for kind in own_types]
        super().__init__(run.store, **releases.allowing(allowed))
        self._run = run
        watch_writes(run, self, "save")

    async def latest_id(self) -> str | None:
        """With None for a checkpoint, it is the framework that refuses to run."""
        latest = await self.get_latest(workflow_name=workflow_name(self._run))
        return latest.checkpoint_id if latest else None


def _models_in(annotation: Any) -> Iterator[type]:
    """The application's own classes, which the docs say to allow."""
    inner = get_args(annotation)
    if not inner and isinstance(annotation, type):
        if issubclass(annotation, BaseModel | Enum) or is_dataclass(annotation):
            yield annotation
        if issubclass(annotation, BaseModel):
            inner = tuple(field.annotation for field in annotation.model_fields.values())
    for each in inner:
        yield from _models_in(each)


class FileAdapter(Adapter):
    supports: Collection[Ability] = (
        *SHAPES,
        "concurrent-replies",
        "concurrent-recovery",
        "kill-in-step",
        "write-faults",
    )
    lacks: Mapping[Ability, str] = {
        **NO_API,
        "named-start": "Workflow.run takes no id, so a second start is another run",
    }

    def open(self, run: Run) -> None:
        self._storage = Storage(run)

    async def start(self, run: Run) -> Outcome:
        return await self._drive(run, message="Begin.")

    async def recover(self, run: Run) -> Outcome:
        return await self._drive(run, checkpoint_id=await self._storage.latest_id())

    async def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        latest = await self._storage.latest_id()
        return await self._drive(
            run, checkpoint_id=latest, responses={asked.address["request"]: answer}
        )

    async def fork(self, run: Run, asked: Asked) -> Outcome:
        return await self._drive(run, checkpoint_id=asked.address["checkpoint"])

    async def fork_with_answer(self, run: Run, asked: Asked, answer: str) -> Outcome:
        parked, request = asked.address["checkpoint"], asked.address["request"]
        return await self._drive(run, checkpoint_id=parked, responses={request: answer})

    async def damage_store(self, run: Run, damage: Damage) -> bool:
        latest = await Storage(run).latest_id()
        if latest is None:
            return False
        path = run.store / f"{latest}.json"
        text = path.read_text(encoding="utf-8")
        # Between steps the state travels in a message. While parked it is in the shared state.
        holder = "messages" if json.loads(text)["messages"] else "state"
        path.write_text(damaged_json(text, damage, holder), encoding="utf-8")
        return True

    async def _drive(self, run: Run, **arguments: Any) -> Outcome:
        # A Workflow object holds one execution's state, so each call builds its own.
        workflow = build(run, self._storage)
        result = await workflow.run(**arguments)
        if requests := result.get_request_info_events():
            parked = releases.last_checkpoint_id(workflow) or await self._storage.latest_id()
            return Parked(
                [Asked(r.data, {"request": r.request_id, "checkpoint": parked}) for r in requests]
            )
        outputs = result.get_outputs()
        return Finished(outputs[-1].state if outputs else None)
