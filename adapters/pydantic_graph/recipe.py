"""A pydantic-graph 1.x run that survives crashes, duplicate requests and races. Copy this file.

    run = SavedRun(graph, FileStatePersistence(Path("order-1.json")), waits_at=AskForApproval)
    question = await run.start(Draft(), OrderState())  # OrderState extends CheckedState
    await run.answer(question.id, Approved())
    await run.recover()  # after a crash or an exception, in any process

Not covered:
- A node that was cut short runs again, so its calls need idempotency keys. An agent inside it
  starts again too: ask the model in one node, and act on its answer in the next.
- Machines that do not share the file's locks, and other kinds of persistence.
"""

import asyncio
import fcntl
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any
from uuid import uuid4
from weakref import WeakSet

from pydantic import BaseModel, ConfigDict
from pydantic_graph import End
from pydantic_graph.persistence.file import FileStatePersistence


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


class CheckedState(BaseModel):
    model_config = ConfigDict(validate_assignment=True)


class SavedRun:
    """Each method returns the last snapshot: that of the end, or of a `waits_at` node."""

    def __init__(
        self, graph: Any, persistence: FileStatePersistence[Any], waits_at: Any, deps: Any = None
    ) -> None:
        if not isinstance(persistence, FileStatePersistence):
            raise TypeError("the lock is a file, so the persistence must be a FileStatePersistence")
        self._graph, self._persistence, self._waits_at = graph, persistence, waits_at
        self._path, self._deps = persistence.json_file, deps
        persistence.set_graph_types(graph)
        vars(persistence)["_save_sync"] = self._save

    async def start(self, first: Any, state: Any) -> Any:
        """Given again, it goes on with its run."""
        async with _locked(self._path):
            if not (snapshots := await self._load()):
                await self._add(first, state)
            elif (snapshots[0].node, snapshots[0].state) != (first, state):
                raise FileExistsError(f"{self._path} holds another run: recover() goes on with it")
            return await self._go_on()

    async def recover(self) -> Any:
        async with _locked(self._path):
            return await self._go_on()

    async def answer(self, question_id: str, node: Any) -> Any:
        """Go on at `node`, which carries the answer to the snapshot with that id."""
        async with _locked(self._path):
            last = await self._go_on()
            if last.id != question_id or not isinstance(last.node, self._waits_at):
                raise QuestionNotOpen(question_id)
            await self._add(node, last.state)
            return await self._go_on()

    async def _go_on(self) -> Any:
        if not (snapshots := await self._load()):
            raise LookupError(f"{self._path} holds no run")
        last = snapshots[-1]
        if isinstance(last.node, End | self._waits_at):
            return last
        # pydantic-graph refuses to run a snapshot that has been started, so this is a new one.
        node = _renamed(last.node)
        given = {"state": last.state, "deps": self._deps, "persistence": self._persistence}
        async with self._graph.iter(node, **given) as run:
            while not isinstance(node, End | self._waits_at):
                node = await run.next(node)
        return (await self._load())[-1]

    async def _add(self, node: Any, state: Any) -> None:
        if node.get_node_id() not in self._graph.node_defs:
            raise ValueError(f"{node!r} is no node of the graph")
        await self._persistence.snapshot_node(state, _renamed(node))

    async def _load(self) -> list[Any]:
        # pydantic-graph's own lock outlives a killed process.
        Path(f"{self._path}.pydantic-graph-persistence-lock").unlink(missing_ok=True)
        return await self._persistence.load_all()

    def _save(self, snapshots: list[Any]) -> None:
        """pydantic-graph rewrites its file in place, so a kill could leave it unreadable."""
        types: Any = self._persistence._snapshots_type_adapter
        draft = Path(f"{self._path}.draft")
        draft.write_bytes(types.dump_json(snapshots))
        draft.replace(self._path)


def _renamed(node: Any) -> Any:
    node = deepcopy(node)
    node.set_snapshot_id(f"{node.get_node_id()}:{uuid4().hex}")
    return node


# A lock ends with the last descriptor of its file, so a forked child must not keep a copy.
_LOCKS: WeakSet[Any] = WeakSet()
os.register_at_fork(after_in_child=lambda: [file.close() for file in _LOCKS])


@asynccontextmanager
async def _locked(path: Path) -> AsyncIterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{path}.lock").open("ab", buffering=0) as file:
        _LOCKS.add(file)
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(0.05)
        yield
