"""Runs the scenarios through `recipe.py`."""

import shutil
from pathlib import Path
from typing import Any
from uuid import uuid4

from workflows import Context

from resume_conformance import Ability, Asked, Finished, Outcome, Parked, Run
from resume_conformance.adapters.llama_index import recipe
from resume_conformance.adapters.llama_index.snapshot import SnapshotAdapter
from resume_conformance.adapters.llama_index.steps import SHAPES, Steps

# The recipe has a store and a lock of its own, so it answers for these too.
_ALSO: tuple[Ability, ...] = ("concurrent-replies", "concurrent-recovery", "named-start")


class WithRecipe(SnapshotAdapter):
    supports = (*SHAPES, *_ALSO)

    def __init__(self) -> None:
        super().__init__("pair")
        self.lacks = {k: why for k, why in self.lacks.items() if k not in (*_ALSO, "erase-store")}

    def open(self, run: Run) -> None:
        self._steps = Steps(run, "pair", recipe.CheckedState)
        self._saved = recipe.SavedRun(self._steps.workflow, _file(run))

    async def start(self, run: Run) -> Outcome:
        return await self._outcome(run, await self._saved.start())

    async def recover(self, run: Run) -> Outcome:
        return await self._outcome(run, await self._saved.recover())

    async def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        event = self._steps.answer(asked.prompt, answer)
        return await self._outcome(run, await self._saved.answer(asked.address["question"], event))

    async def fork(self, run: Run, asked: Asked) -> Outcome:
        shutil.copy(run.store / asked.address["file"], _file(run))
        return await self.recover(run)

    async def _outcome(self, run: Run, record: Any) -> Outcome:
        if record.questions:
            kept = f"parked-{uuid4()}.json"
            shutil.copy(_file(run), run.store / kept)
            asked = (Asked(q["prompt"], {"question": q, "file": kept}) for q in record.questions)
            return Parked(list(asked))
        context: Context[Any] = Context.from_dict(self._steps.workflow, record.context)
        return Finished(dict(await context.store.get_state()))


def _file(run: Run) -> Path:
    return run.store / "run.json"
