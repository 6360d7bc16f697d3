"""`FileStatePersistence` with each write announced, outside its lock."""

from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic_graph import BaseNode, End
from pydantic_graph.persistence import NodeSnapshot
from pydantic_graph.persistence.file import FileStatePersistence

from resume_conformance import Run


def snapshots_file(run: Run) -> Path:
    return run.store / "run.json"


class WatchedPersistence(FileStatePersistence[Any, None]):
    def __init__(self, run: Run) -> None:
        super().__init__(snapshots_file(run))
        self._writing = run.writing

    async def snapshot_node(self, state: Any, next_node: BaseNode[Any, Any, None]) -> None:
        async with self._writing("snapshot_node"):
            await super().snapshot_node(state, next_node)

    async def snapshot_node_if_new(
        self, snapshot_id: str, state: Any, next_node: BaseNode[Any, Any, None]
    ) -> None:
        async with self._writing("snapshot_node_if_new"):
            await super().snapshot_node_if_new(snapshot_id, state, next_node)

    async def snapshot_end(self, state: Any, end: End[None]) -> None:
        async with self._writing("snapshot_end"):
            await super().snapshot_end(state, end)

    async def load_next(self) -> NodeSnapshot[Any, None] | None:
        # A write too: it marks the snapshot as taken.
        async with self._writing("load_next"):
            return await super().load_next()

    @asynccontextmanager
    async def record_run(self, snapshot_id: str) -> AsyncGenerator[None]:
        # It writes on the way in and on the way out, and the node runs in between.
        async with AsyncExitStack() as last_write, AsyncExitStack() as recording:
            async with self._writing("record_run start"):
                await recording.enter_async_context(super().record_run(snapshot_id))
            try:
                yield
            finally:
                await last_write.enter_async_context(self._writing("record_run end"))
