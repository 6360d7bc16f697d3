"""The lock of LangGraph's and LangChain's recipes, on a real PostgreSQL server."""

import asyncio
import os
import signal

import pytest

pytest.importorskip("langgraph.checkpoint.postgres")
import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from proofs.recipes.helpers import die, killed
from psycopg_pool import AsyncConnectionPool, ConnectionPool

from resume_conformance.adapters.langgraph.recipe import AsyncThread, QuestionNotOpen, Thread

AUTOCOMMIT = {"autocommit": True}
HOLDERS = "SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND granted"


def graph_of(saver, **nodes):
    builder = StateGraph(dict).add_sequence([*nodes.items()])
    return builder.add_edge(START, next(iter(nodes))).compile(checkpointer=saver)


def query(dsn, text):
    with psycopg.connect(dsn, **AUTOCOMMIT) as connection:
        return connection.execute(text).fetchall()


@pytest.mark.parametrize("pooled", [False, True])
def test_of_tasks_that_share_one_connection_one_answers(postgres, ledger, pooled):
    async def pay(state):
        await asyncio.sleep(0.1)
        ledger.pay("1")

    async def race():
        if pooled:
            shared = AsyncConnectionPool(postgres, min_size=1, kwargs=AUTOCOMMIT, open=False)
        else:
            shared = await psycopg.AsyncConnection.connect(postgres, **AUTOCOMMIT)
        async with shared:
            graph = graph_of(AsyncPostgresSaver(shared), ask=lambda _: interrupt("Pay?"), pay=pay)
            starts = await asyncio.gather(*(AsyncThread(graph, "1").start({}) for _ in range(8)))
            answers = [AsyncThread(graph, "1").answer(s["__interrupt__"][0], "yes") for s in starts]
            return await asyncio.gather(*answers, return_exceptions=True)

    assert sum(isinstance(each, QuestionNotOpen) for each in asyncio.run(race())) == 7
    assert ledger.paid == ["1"]


def test_a_cancelled_call_frees_the_lock(postgres):
    async def cancel_and_recover():
        entered = asyncio.Event()

        async def work(state):
            if not entered.is_set():
                entered.set()
                await asyncio.Event().wait()
            return {"done": True}

        async with AsyncPostgresSaver.from_conn_string(postgres) as saver:
            thread = AsyncThread(graph_of(saver, work=work), "1")
            first = asyncio.create_task(thread.start({}))
            await entered.wait()
            first.cancel()
            return await asyncio.wait_for(thread.recover(), 20)

    assert asyncio.run(cancel_and_recover()) == {"done": True}


def test_a_holder_that_dies_frees_the_lock_though_its_fork_lives(postgres, ledger):
    def fork_and_die(state):
        if not (child := os.fork()):
            signal.pause()
        ledger.pay(child)
        die()

    def start(work):
        with PostgresSaver.from_conn_string(f"{postgres}?options=-clock_timeout%3D10s") as saver:
            return Thread(graph_of(saver, work=work), "1").start({})

    try:
        killed(lambda: start(fork_and_die))
        assert start(lambda state: {"done": True}) == {"done": True}
    finally:
        os.kill(int(ledger.paid[0]), signal.SIGKILL)


def test_a_holder_that_loses_its_lock_goes_no_further(postgres, ledger):
    def lose_the_lock(state):
        assert query(postgres, f"SELECT pg_terminate_backend(pid, 5000) FROM ({HOLDERS}) h")

    with ConnectionPool(postgres, min_size=2, kwargs=AUTOCOMMIT) as pool:
        graph = graph_of(PostgresSaver(pool), first=lose_the_lock, pay=lambda _: ledger.pay("1"))
        with pytest.raises(psycopg.OperationalError):
            Thread(graph, "1").start({})
    assert ledger.paid == []


def test_it_saves_in_the_schema_that_the_pool_sets(postgres):
    def configure(connection):
        connection.execute("CREATE SCHEMA IF NOT EXISTS tenant; SET search_path = tenant")

    with ConnectionPool(postgres, min_size=1, kwargs=AUTOCOMMIT, configure=configure) as pool:
        (saver := PostgresSaver(pool)).setup()
        Thread(graph_of(saver, work=lambda state: {}), "1").start({})
    assert query(postgres, "SELECT 1 FROM tenant.checkpoints")
    assert not query(postgres, "SELECT 1 FROM public.checkpoints")


def test_a_thread_refuses_an_async_saver(postgres):
    async def start():
        async with AsyncPostgresSaver.from_conn_string(postgres) as saver:
            Thread(graph_of(saver, work=lambda state: {}), "1").start({})

    with pytest.raises(TypeError, match="a Thread cannot lock a AsyncPostgresSaver"):
        asyncio.run(start())
