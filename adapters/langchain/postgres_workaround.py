"""Runs the scenarios through `recipe.py` on PostgreSQL, where its lock is the server's."""

from collections.abc import Mapping, Sequence
from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from resume_conformance import Ability
from resume_conformance.adapters.langchain import mcp_tools
from resume_conformance.adapters.langchain.workaround import WithRecipe
from resume_conformance.adapters.langgraph.postgres import OnPostgres, address
from resume_conformance.adapters.langgraph.postgres_workaround import open_pool
from resume_conformance.adapters.langgraph.writes import report_writes

_STORE: Any = OnPostgres()


class OnConnection(WithRecipe):
    lacks: Mapping[Ability, str] = {
        **WithRecipe.lacks,
        "mcp": "MCP tools can only be awaited, and PostgresSaver cannot: see the async row",
    }
    serve = _STORE.serve
    erase_store, damage_store = _STORE.erase_store, _STORE.damage_store
    copy_store, restore_store = _STORE.copy_store, _STORE.restore_store

    def open(self, run: Any) -> Any:
        connection: Any = psycopg.connect(autocommit=True, **address(run.server))
        self._use(run, PostgresSaver(connection))

    def _use(self, run: Any, saver: Any, served: Sequence[Any] = ()) -> None:
        report_writes(run, type(saver), self.asynchronous)  # The recipe saves through a copy.
        self.assemble(run, saver, served)


class OnAsyncPool(OnConnection):
    asynchronous = True
    lacks = WithRecipe.lacks

    async def open(self, run: Any) -> None:
        self._pool = await open_pool(run.server)
        served = await mcp_tools.served(run.tools) if run.mcp else ()
        self._use(run, AsyncPostgresSaver(self._pool), served)

    async def close(self, run: Any) -> None:
        await self._pool.close()
