"""`FileStatePersistence` with each write announced, outside its lock."""

from collections.abc import AsyncGenerator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from pydantic_graph.persistence.file import FileStatePersistence

from resume_conformance import Run, watch_writes


def snapshots_file(run: Run) -> Path:
    return run.store / "run.json"


class WatchedPersistence(FileStatePersistence[Any, None]):
    def __init__(self, run: Run) -> None:
        super().__init__(snapshots_file(run))
        self._writing = run.writing
        # load_next is a write too: it marks the snapshot as taken.
        writes = ("snapshot_node", "snapshot_node_if_new", "snapshot_end", "load_next")
        watch_writes(run, self, *writes)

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
