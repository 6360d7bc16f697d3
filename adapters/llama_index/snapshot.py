"""Drives a workflow with the documented checkpoint loop. Storage is the application's."""

import json
from pathlib import Path
from typing import Any

from workflows import Context
from workflows.events import Event

from resume_conformance import Adapter, Asked, Finished, Outcome, Parked, Run
from resume_conformance.adapters.llama_index.events import Question, open_prompts
from resume_conformance.adapters.llama_index.releases import Idle, ends_a_step, send_and_follow
from resume_conformance.adapters.llama_index.steps import SHAPES, Asking, Steps, missing_shapes

_OWN_STORAGE = "storage is left to the application"


class SnapshotAdapter(Adapter):
    supports = SHAPES

    def __init__(self, asking: Asking = "wait") -> None:
        self._asking = asking
        self.lacks = missing_shapes(asking) | {
            "fork-with-answer": "restoring a snapshot and answering are separate calls",
            "named-start": "no id finds a snapshot, so a second start is another run",
            "concurrent-replies": _OWN_STORAGE,
            "concurrent-recovery": _OWN_STORAGE,
            "write-faults": _OWN_STORAGE,
            "damage-store": _OWN_STORAGE,
            "erase-store": _OWN_STORAGE,
        }

    def open(self, run: Run) -> None:
        self._steps = Steps(run, self._asking)

    async def start(self, run: Run) -> Outcome:
        return await self._run_from(run, None)

    async def recover(self, run: Run) -> Outcome:
        # Like the docs' driver, this starts the run if it finds no snapshot.
        return await self._run_from(run, _newest(run))

    async def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        return await self._run_from(run, _newest(run), self._steps.answer(asked.prompt, answer))

    async def fork(self, run: Run, asked: Asked) -> Outcome:
        return await self._run_from(run, run.store / asked.address)

    async def _run_from(self, run: Run, snapshot: Path | None, *events: Event) -> Outcome:
        workflow = self._steps.workflow
        context: Context[Any] | None = None
        prompts: list[str] = []
        if snapshot:
            saved = json.loads(snapshot.read_bytes())
            context, prompts = Context.from_dict(workflow, saved["context"]), saved["prompts"]
        handler = workflow.run(ctx=context)
        async for event in send_and_follow(handler, *events):
            prompts = open_prompts(prompts, event)
            if isinstance(event, Question) or ends_a_step(event):
                _save(run, handler.ctx, prompts)
            elif isinstance(event, Idle) and prompts:
                parked_at = _save(run, handler.ctx, prompts)
                await handler.cancel_run()
                return Parked([Asked(prompt, parked_at.name) for prompt in prompts])
        await handler
        return Finished(dict(await handler.ctx.store.get_state()))


def _newest(run: Run) -> Path | None:
    return max(run.store.glob("*.json"), default=None)


def _save(run: Run, context: Context[Any], prompts: list[str]) -> Path:
    """Add a snapshot. The old ones are kept for forks."""
    text = json.dumps({"context": context.to_dict(), "prompts": prompts})
    newest = _newest(run)
    path = run.store / f"{int(newest.stem) + 1 if newest else 0:06}.json"
    partial = path.with_suffix(".partial")
    partial.write_text(text)
    partial.replace(path)
    return path
