"""Runs the scenarios through `recipe.py` on PostgreSQL, where its lock is the server's."""

from typing import Any

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from resume_conformance.adapters.langchain import recipe
from resume_conformance.adapters.langchain.agent import LangChainAgent
from resume_conformance.adapters.langchain.workaround import WithRecipe
from resume_conformance.adapters.langgraph.postgres import OnPostgres, address
from resume_conformance.adapters.langgraph.postgres_workaround import open_pool
from resume_conformance.adapters.langgraph.writes import report_writes

_STORE: Any = OnPostgres()


class OnConnection(WithRecipe):
    serve = _STORE.serve
    erase_store, damage_store = _STORE.erase_store, _STORE.damage_store
    copy_store, restore_store = _STORE.copy_store, _STORE.restore_store

    def open(self, run: Any) -> Any:
        connection: Any = psycopg.connect(autocommit=True, **address(run.server))
        self._use(run, PostgresSaver(connection), recipe.Thread)

    def _use(self, run: Any, saver: Any, kind: type[recipe.Thread]) -> None:
        LangChainAgent.open(self, run)
        report_writes(run, type(saver), kind.asynchronous)  # The recipe saves through a copy.
        self.agent = self.agent.copy({"checkpointer": saver})
        self.thread = kind(self.agent, run.id)


class OnAsyncPool(OnConnection):
    async def open(self, run: Any) -> None:  # type: ignore[override]
        self._pool = await open_pool(run.server)
        self._use(run, AsyncPostgresSaver(self._pool), recipe.AsyncThread)

    async def close(self, run: Any) -> None:
        await self._pool.close()
