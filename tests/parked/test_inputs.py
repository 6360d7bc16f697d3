"""What --store and --graph may name, and what is said of the rest."""

import socket
import sqlite3
from contextlib import asynccontextmanager, closing, contextmanager

import pytest

from resume_conformance import AdapterMistake

pytest.importorskip("langgraph.checkpoint.postgres")

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from resume_conformance.adapters.langgraph.parked.loading import load_graph
from resume_conformance.adapters.langgraph.parked.runs import LangGraphRuns
from resume_conformance.adapters.langgraph.parked.store import PAGE
from resume_conformance.harness.cli.main import main
from resume_conformance.harness.parked import guard

PASSWORD = "s3cret"


def builder():
    return StateGraph(MessagesState).add_node("step", lambda state: None).add_edge(START, "step")


async def with_async_saver():
    saver = AsyncSqliteSaver(None)
    await saver.setup()
    return builder().compile(checkpointer=saver)


@contextmanager
def entered():
    yield builder()


@asynccontextmanager
async def entered_async():
    yield builder().compile()


@pytest.mark.parametrize(
    "found", [builder(), builder().compile(), builder, with_async_saver, entered, entered_async]
)
def test_forms_of_a_graph(found):
    assert "step" in load_graph(lambda: found).nodes


@pytest.mark.parametrize(("found", "said"), [(5, "type int"), (lambda model: 5, "needs model")])
def test_what_is_no_graph(found, said):
    with pytest.raises(AdapterMistake, match=said):
        load_graph(lambda: found)


def test_what_is_no_store(tmp_path):
    (tmp_path / "text").write_text("no database" * 20)
    (tmp_path / "empty").touch()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        port = closed.getsockname()[1]
        for store, said in {
            tmp_path / "absent": "is not a file",
            tmp_path / "text": "SQLITE_NOTADB",
            tmp_path / "empty": "lacks the tables",
            f"mysql://me:{PASSWORD}@127.0.0.1/db": "neither a file nor",
            f"postgresql://me:{PASSWORD}%zz@127.0.0.1:{port}/db": "not a PostgreSQL address",
            f"postgresql+psycopg://me:{PASSWORD}@127.0.0.1:{port}/db": "was not reached",
            f"host=127.0.0.1 port={port} password={PASSWORD}": "was not reached",
        }.items():
            with pytest.raises(AdapterMistake, match=said) as caught:
                LangGraphRuns(str(store))
            assert PASSWORD not in str(caught.value)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["empty", "text"]


def test_every_page_is_read_and_a_damaged_thread_is_unknown(tmp_path):
    store = str(tmp_path / "a #1?.db")
    threads = ["", *map(str, range(PAGE + 1))]
    with SqliteSaver.from_conn_string(store) as saver:
        builder().compile(checkpointer=saver).invoke({}, {"configurable": {"thread_id": "0"}})
    with closing(sqlite3.connect(store)) as connection, connection:
        rows = connection.execute("SELECT * FROM checkpoints").fetchall()
        copies = [(thread, *row[1:]) for thread in threads for row in rows]
        connection.executemany("REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?, ?, ?)", copies)
        connection.execute("UPDATE checkpoints SET checkpoint = x'c1' WHERE thread_id = '99'")
    runs = LangGraphRuns(store)
    runs.load(builder)
    assert list(runs.scan()) == [(thread, thread == "99") for thread in sorted(threads)]
    assert [obstacle.code for obstacle in runs.judge("99")] == ["unknown"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--graph", "src/app.py:graph"], "must be MODULE:NAME"),
        (["--graph", "app.py:graph"], "must be MODULE:NAME"),
        (["--store", " "], "--store is empty"),
        (["--allow", "5432"], "--allow must be like"),
        (["--deadline", "nan"], "more than 0 seconds"),
        (["--framework", "crewai"], "one that can read a store: langgraph"),
        (["--python", "nowhere"], "is not a program"),
    ],
)
def test_wrong_usage(capsys, words, said):
    assert main(["parked", "--graph", "app:graph", "--store", "runs.db", *words]) == 2
    assert said in capsys.readouterr().err


def test_without_seccomp_it_names_the_way_out(capsys, monkeypatch):
    monkeypatch.setattr(guard, "kernel_can_stop", lambda: False)
    assert main(["parked", "--graph", "app:graph", "--store", "runs.db"]) == 2
    assert "--no-guard" in capsys.readouterr().err
