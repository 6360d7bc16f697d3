"""`parked` on stores of 10,000 and 100,000 threads, of which 1,000 wait at a node that is kept.

An agent makes one finished and one waiting thread, and SQL copies them under other ids.
"""

import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path
from typing import Any

import psycopg
from common import COMMAND, cost_of
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt

from resume_conformance.adapters.langgraph.cluster import private_cluster

SIZES, PARKED = (10_000, 100_000), 1_000


@tool
def refund(order: str, cents: int) -> str:
    """Refund an order."""
    return "refunded"


def plan(state: MessagesState) -> dict[str, Any]:
    call = {"name": "refund", "args": {"order": "A-1", "cents": 500}, "id": "call-1"}
    return {"messages": [AIMessage("", tool_calls=[call])]}


def approve(state: MessagesState) -> None:
    interrupt("Refund?")


builder = StateGraph(MessagesState).add_node(plan).add_node(approve).add_node(ToolNode([refund]))
builder.add_edge(START, "plan").add_edge("plan", "approve").add_edge("approve", "tools")


def park(saver: Any) -> None:
    saver.setup()
    graph = builder.compile(checkpointer=saver)
    for thread in ("waiting", "finished"):
        question = MessagesState(messages=[HumanMessage("Please refund my order.")])
        graph.invoke(question, {"configurable": {"thread_id": thread}})
    graph.invoke(Command(resume=True), {"configurable": {"thread_id": "finished"}})


def grow(connection: Any, tables: list[str], have: int, want: int) -> None:
    """The waiting threads are spread over the first size's ids."""
    for table in tables:
        columns = connection.execute(f"SELECT * FROM {table} LIMIT 0").description
        rest = ", ".join(column[0] for column in columns[1:])
        waits = f"n < {SIZES[0]} AND n % {SIZES[0] // PARKED} = 0"
        connection.execute(
            f"WITH RECURSIVE ids(n) AS (SELECT {have} UNION ALL SELECT n + 1 FROM ids "
            f"WHERE n + 1 < {want}), models AS MATERIALIZED (SELECT * FROM {table} "
            "WHERE thread_id IN ('waiting', 'finished')) "
            f"INSERT INTO {table} SELECT 'thread-' || n, {rest} FROM ids, models "
            f"WHERE thread_id = CASE WHEN {waits} THEN 'waiting' ELSE 'finished' END"
        )
    connection.commit()


def measure(name: str, store: str, connection: Any, tables: list[str], out: Path) -> None:
    costs = []
    for have, want in zip((2, *SIZES), SIZES, strict=False):
        grow(connection, tables, have, want)
        words = ["parked", "--graph", "parked_scaling:builder", "--store", store, "--out", str(out)]
        costs.append(cost_of([*COMMAND, *words], str(Path(__file__).parent)))
        counts = f"{want:,} read, {PARKED:,} unfinished. Of those, {PARKED:,} resume"
        if counts not in (out / "results.json").read_text():
            sys.exit(f"The report does not say: {counts}")
        print(f"{name}, {want:,} threads: {costs[-1]}", flush=True)
    small, large = costs
    print(
        f"{name}: {SIZES[1] // SIZES[0]} times the threads take "
        f"{large.seconds / small.seconds:.1f} times the time, "
        f"and {large.megabytes / small.megabytes:.2f} times the memory"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        store = f"{folder}/runs.db"
        with SqliteSaver.from_conn_string(store) as saver:
            park(saver)
        with closing(sqlite3.connect(store)) as file:
            measure("SQLite", store, file, ["checkpoints", "writes"], Path(folder, "report"))
    with tempfile.TemporaryDirectory() as folder, private_cluster(Path(folder)) as address:
        with PostgresSaver.from_conn_string(address) as on_postgres:
            park(on_postgres)
        with psycopg.connect(address) as server:
            tables = ["checkpoints", "checkpoint_blobs", "checkpoint_writes"]
            measure("PostgreSQL", address, server, tables, Path(folder, "report"))


if __name__ == "__main__":
    main()
