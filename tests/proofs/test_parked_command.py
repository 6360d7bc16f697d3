"""`resume-conformance parked`, as a user runs it."""

import shlex
import socket
import sqlite3
from contextlib import closing

import pytest
from support import command, results_in

saver_module = pytest.importorskip("langgraph.checkpoint.sqlite")

PRIVATE = "card-4242-of-a-customer"
APP = """
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel, field_validator

def check(card):
    pass

class State(BaseModel):
    card: str
    checked = field_validator("card")(lambda card: check(card) or card)

def build(checkpointer, name="approve"):
    builder = StateGraph(State).add_node("ask", lambda state: {"card": interrupt("?")})
    builder.add_node(name, lambda state: {"card": interrupt("?")})
    builder.add_conditional_edges(START, lambda state: name if state.card[-1] == "r" else "ask")
    return builder.compile(checkpointer=checkpointer)
"""
# As an application begins, on the very store that is to be judged.
OWN_SAVER = """
import sqlite3
from langgraph.checkpoint.sqlite import SqliteSaver
saver = SqliteSaver(sqlite3.connect("store/runs.db", check_same_thread=False))
saver.setup()
from langgraph.store.sqlite import SqliteStore
SqliteStore(sqlite3.connect("store/runs.db", isolation_level=None)).setup()
"""


@pytest.fixture
def folder(tmp_path):
    """Its store has the threads big-0 to big-11 at `approve`, small at `ask`, and done."""
    from langgraph.types import Command

    exec(APP, app := {"__name__": __name__})
    (tmp_path / "store").mkdir()
    with saver_module.SqliteSaver.from_conn_string(str(tmp_path / "store/runs.db")) as saver:
        graph = app["build"](saver)
        cards = {f"big-{n}": PRIVATE for n in range(12)} | {"small": "1", "done": "1"}
        for thread, card in cards.items():
            graph.invoke({"card": card}, {"configurable": {"thread_id": thread}})
        graph.invoke(Command(resume="yes"), {"configurable": {"thread_id": "done"}})
        # As an older saver left it, so that setup() has something to change.
        saver.conn.execute("ALTER TABLE writes DROP COLUMN task_path")
    return tmp_path


def parked(folder, code, *more, graph="app:graph"):
    (folder / "app.py").write_text(APP + code)
    return command("parked", "--graph", graph, "--store", "store/runs.db", *more, cwd=folder)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_stranded_threads_are_grouped_and_the_store_is_untouched(folder):
    before = files_in(folder / "store")
    done = parked(folder, f'{OWN_SAVER}graph = build(saver, "review")')
    assert done.returncode == 1, done.output
    assert "Stranded, 12 threads: The node `approve` is gone. big-0, big-1," in done.output
    assert "and 2 more in index.html Fix: Keep the old node" in done.output
    assert "14 read, 13 unfinished. Of those, 1 resume, 12 stranded, 0 unknown" in done.output
    assert "Not checked: what nodes" in done.output
    assert files_in(folder / "store") == before
    trials = {trial["scenario"]: trial for trial in results_in(folder)["trials"]}
    assert len(trials) == 13

    again = command(*shlex.split(trials["thread/small"]["rerun"])[1:], cwd=folder)
    assert again.returncode == 0, again.output
    assert "1 read, 1 unfinished. Of those, 1 resume" in again.output
    assert "13 threads, by --thread" in again.output


def test_a_store_in_use_is_read_with_its_log(folder):
    with closing(sqlite3.connect(folder / "store/runs.db")) as writer:
        writer.execute("DELETE FROM checkpoints WHERE thread_id LIKE 'big-%'")
        writer.commit()
        done = parked(folder, "", graph="app:build")
    assert done.returncode == 0, done.output
    assert "2 read, 1 unfinished. Of those, 1 resume" in done.output


def test_no_state_is_shown_whatever_the_code_prints_or_raises(folder):
    code = "def check(card):\n    print(card)\n    raise ValueError(card)\ngraph = build(None)"
    done = parked(folder, code)
    assert done.returncode == 1
    assert "fails the new schema (`card`: value_error)" in done.output
    assert PRIVATE not in done.output + str(files_in(folder / "resume-report"))


@pytest.mark.parametrize("trouble", ["os._exit(7)", "time.sleep(600)"])
def test_a_worker_that_stops_early_is_no_pass(folder, trouble):
    code = f"import os, time\ndef check(card):\n    card == '1' and {trouble}\ngraph = build(None)"
    # Loading must fit into the deadline too, on a busy machine.
    done = parked(folder, code, *["--deadline", "8"] * ("sleep" in trouble))
    assert done.returncode == 3, done.output
    assert "It stopped early. Judging a thread" in done.output
    assert not results_in(folder)["complete"]


def test_the_guard_refuses_all_but_what_is_allowed(folder):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = "{}:{}".format(*server.getsockname())
        connect = f"__import__('socket').create_connection({server.getsockname()}).close()"
        done = parked(folder, f"{connect}\ngraph = build(None)")
        assert done.returncode == 2
        assert f"The guard refused its connection to {address}" in done.output

        in_validator = f"def check(card):\n    {connect}\ngraph = build(None)"
        done = parked(folder, in_validator)
        assert done.returncode == 3
        assert "Unknown, 13 threads: Loading its state tried to connect" in done.output
        with pytest.raises(BlockingIOError):
            server.accept()

        assert parked(folder, in_validator, "--allow", address, "--thread=small").returncode == 0
        server.accept()[0].close()


def test_a_module_that_runs_its_graph_is_stopped(folder):
    before = files_in(folder / "store")
    run = 'build(saver).invoke({"card": "1"}, {"configurable": {"thread_id": "new"}})'
    done = parked(folder, OWN_SAVER + run)
    assert done.returncode == 2
    assert "runs a graph or writes to its saver" in done.output
    assert files_in(folder / "store") == before


def test_ids_that_hold_a_password_are_hidden_and_stay_apart(folder):
    with closing(sqlite3.connect(folder / "store/runs.db")) as store, store:
        for table in ("checkpoints", "writes"):
            store.execute(f"UPDATE {table} SET thread_id = 'password=of-' || thread_id")
    done = parked(folder, 'graph = build(None, "review")')
    assert done.returncode == 1
    assert "of-big" not in done.output + str(files_in(folder / "resume-report"))
    assert len({trial["scenario"] for trial in results_in(folder)["trials"]}) == 13
