"""Runs the scenarios through `recipe.py` on PostgreSQL, where its lock is the server's."""

from collections.abc import Mapping
from typing import Any

from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from psycopg_pool import AsyncConnectionPool

from resume_conformance import Run
from resume_conformance.adapters.langgraph.adapter import Saver
from resume_conformance.adapters.langgraph.postgres import OnPostgres, address
from resume_conformance.adapters.langgraph.workaround import ThroughRecipe
from resume_conformance.adapters.langgraph.writes import report_writes


class OnConnection(ThroughRecipe, OnPostgres):
    def use(self, run: Run, saver: Saver) -> None:
        report_writes(run, type(saver), self.asynchronous)  # The recipe saves through a copy.
        self._graph = self.compile(run, saver)


class OnAsyncPool(OnConnection):
    asynchronous = True

    async def open(self, run: Run) -> None:
        self._pool = await open_pool(run.server)
        self.use(run, AsyncPostgresSaver(self._pool))

    async def close(self, run: Run) -> None:
        await self._pool.close()


async def open_pool(server: Mapping[str, Any]) -> AsyncConnectionPool[Any]:
    settings = address(server) | {"autocommit": True}
    pool: AsyncConnectionPool[Any] = AsyncConnectionPool(min_size=1, kwargs=settings, open=False)
    await pool.open(wait=True)
    return pool
