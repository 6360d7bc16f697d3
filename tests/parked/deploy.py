"""`python deploy.py STORES STAGE...` takes each case of shop.py through stages, and prints JSON.

STORES is a folder of SQLite files, or a PostgreSQL address under which each case has a schema.
"""

import json
import os
import sqlite3
import sys
from contextlib import closing, contextmanager

import psycopg
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import StateGraph
from langgraph.types import Command

from resume_conformance.adapters.langgraph.parked.runs import LangGraphRuns


def store_of(stores, name):
    if "://" in stores:
        return f"{stores}?options=-csearch_path%3D{name}"
    return f"{stores}/{name}.db"


@contextmanager
def opened(store, case):
    graph = case["build"]()
    graph = graph.compile() if isinstance(graph, StateGraph) else graph
    with (PostgresSaver if "://" in store else SqliteSaver).from_conn_string(store) as saver:
        saver.serde = getattr(graph.checkpointer, "serde", saver.serde)
        graph.checkpointer = saver
        yield graph


def run(graph, case, thread, given):
    """What the world saw, and how the run ended."""
    shop.LEDGER.clear()
    config = {"configurable": {"thread_id": thread}}
    try:
        result = graph.invoke(given, config, durability=case.get("durability", "sync")) or {}
    except Exception as error:
        return {"ledger": sorted(shop.LEDGER), "end": type(error).__name__}, []
    questions = [question.id for question in result.get("__interrupt__", ())]
    return {"ledger": sorted(shop.LEDGER), "end": "asks" if questions else "ends"}, questions


def answer(graph, case, thread, questions):
    os.environ["STAGE"] = "answer"
    value = case.get("answer", True)
    reply = Command(resume=dict.fromkeys(questions, value) if case.get("by_id", True) else value)
    return run(graph, case, thread, reply if questions else None)[0]


def park(store, name, case):
    """Leaves the thread `waiting`. Its twin `finished` shows what a resume should do."""
    if "://" in store:
        with psycopg.connect(store, autocommit=True) as connection:
            connection.execute(f"CREATE SCHEMA {name}")
    with opened(store, case) as graph:
        graph.checkpointer.setup()
        os.environ["STAGE"] = "start"
        given = {"card": shop.PRIVATE, "messages": [("user", shop.PRIVATE)]}
        waiting, finished = (run(graph, case, t, given)[1] for t in ("waiting", "finished"))
        return {"questions": waiting, "outcome": answer(graph, case, "finished", finished)}


def damage(store, name, case):
    """As older savers left it: without the column task_path, or with metadata that is not JSON."""
    if case.get("damaged") and "://" in store:
        with psycopg.connect(store, autocommit=True) as connection:
            connection.execute("ALTER TABLE checkpoint_writes DROP COLUMN task_path")
    elif case.get("damaged"):
        with closing(sqlite3.connect(store)) as connection, connection:
            connection.execute("UPDATE checkpoints SET metadata = x'81a47374657001'")


def judge(store, name, case):
    runs = LangGraphRuns(store)
    runs.load(case["build"])
    shop.LEDGER.clear()
    found = {thread: runs.judge(thread) for thread, unfinished in list(runs.scan()) if unfinished}
    assert not shop.LEDGER
    return {t: [[o.code, o.text] for o in each] for t, each in found.items() if each is not None}


def resume(store, name, case):
    with opened(store, case) as graph:
        return answer(graph, case, "waiting", PARKED[name]["questions"])


if __name__ == "__main__":
    import shop

    PARKED = json.load(sys.stdin)
    stores, *stages = sys.argv[1:]
    names = os.environ.get("CASES", "").split() or shop.CASES
    results = {
        stage: {n: globals()[stage](store_of(stores, n), n, shop.CASES[n]) for n in names}
        for stage in stages
    }
    print(json.dumps(results))
