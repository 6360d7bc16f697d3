"""A pydantic-graph 1.x run that survives crashes, duplicate answers and races. Copy this file.

    run = SavedRun(graph, FileStatePersistence(Path("order-1.json")), waits_at=AskForApproval)
    question = await run.start(Draft(), OrderState())  # OrderState extends CheckedState
    await run.answer(question.id, Approved())

A node that was cut short runs again, so its call needs an idempotency key. The lock is a file, so
it holds on one machine. `FileStatePersistence` rewrites its file in place, and a kill in the middle
of that can still leave the file unreadable.
"""

import asyncio
import fcntl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic_graph import End
from pydantic_graph.persistence import EndSnapshot
from pydantic_graph.persistence.file import FileStatePersistence


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


class CheckedState(BaseModel):
    model_config = ConfigDict(validate_assignment=True)


class SavedRun:
    """Each method returns the last snapshot: that of the end, or of a `waits_at` node."""

    def __init__(self, graph: Any, persistence: FileStatePersistence[Any], waits_at: type) -> None:
        self._graph, self._persistence, self._waits_at = graph, persistence, waits_at
        persistence.set_graph_types(graph)

    async def start(self, first: Any, state: Any) -> Any:
        async with self._locked():
            return await self._run(first, state)

    async def recover(self) -> Any:
        async with self._locked():
            last = await self._last()
            if isinstance(last, EndSnapshot) or isinstance(last.node, self._waits_at):
                return last
            return await self._run(last.node, last.state)

    async def answer(self, question_id: str, node: Any) -> Any:
        """Go on at `node`, which carries the answer to the snapshot with that id."""
        async with self._locked():
            last = await self._last()
            if last.id != question_id:
                raise QuestionNotOpen(question_id)
            return await self._run(node, last.state)

    async def _run(self, node: Any, state: Any) -> Any:
        async with self._graph.iter(node, state=state, persistence=self._persistence) as run:
            while not isinstance(node, End | self._waits_at):
                node = await run.next(node)
        return await self._last()

    async def _last(self) -> Any:
        if not (snapshots := await self._persistence.load_all()):
            raise LookupError(f"{self._persistence.json_file} holds no run")
        return snapshots[-1]

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        path = self._persistence.json_file
        # The system releases this lock when its process dies.
        with Path(f"{path}.lock").open("w") as file:
            while not _try_lock(file):
                await asyncio.sleep(0.05)
            # pydantic-graph's own lock outlives a killed process.
            Path(f"{path}.pydantic-graph-persistence-lock").unlink(missing_ok=True)
            yield


def _try_lock(file: Any) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
