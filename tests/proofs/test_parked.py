"""`parked` against real resumes: every case on PostgreSQL, and the command for each cause."""

import socket
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from parked.agreement import (
    CASES,
    HERE,
    PRIVATE,
    assert_agrees_with_a_real_resume,
    deploy_all,
    postgres,
    stages,
)
from parked.deploy import store_of
from support import command, results_in

psycopg = pytest.importorskip("psycopg")

PASSWORD = "pa55word-of-the-reader"
TABLES = ("checkpoints", "checkpoint_blobs", "checkpoint_writes", "checkpoint_migrations")
FIRST_OF_EACH_CODE = list({case["new"]: name for name, case in reversed(CASES.items())}.values())


@pytest.fixture(scope="module")
def deployed():
    with postgres() as address:
        return deploy_all(address)


@pytest.mark.parametrize("name", CASES)
def test_the_answer_agrees_with_a_real_resume_on_postgres(deployed, name):
    assert_agrees_with_a_real_resume(name, *deployed)


def contents(store):
    if "://" not in store:
        return {path: path.read_bytes() for path in Path(store).parent.iterdir()}
    with psycopg.connect(store) as connection:
        # xmin changes with any write to a row, even of the same values.
        return [connection.execute(f"SELECT xmin, * FROM {name}").fetchall() for name in TABLES]


def as_reader(store, schema):
    with psycopg.connect(store) as connection:
        connection.execute(f"CREATE ROLE of_{schema} LOGIN")
        connection.execute(f"GRANT USAGE ON SCHEMA {schema} TO of_{schema}")
        connection.execute(f"GRANT SELECT ON {', '.join(TABLES[:3])} TO of_{schema}")
    return store.replace("postgres@", f"of_{schema}:{PASSWORD}@")


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def answers(request, tmp_path_factory):
    """What the command says of each case, and after that how each really resumes."""
    with postgres() if request.param == "postgres" else nullcontext() as address:
        stores, said = address or tmp_path_factory.mktemp("stores"), {}
        old = stages(stores, "park", "damage", cases=FIRST_OF_EACH_CODE)["park"]
        for name in FIRST_OF_EACH_CODE:
            store, folder = store_of(str(stores), name), tmp_path_factory.mktemp(name)
            given, before = as_reader(store, name) if address else store, contents(store)
            words = ["--graph", f"shop:{name}", "--store", given, "--python", sys.prefix]
            done = command("parked", *words, cwd=folder, env={"NEW": "1", "PYTHONPATH": str(HERE)})
            said[name] = done, folder, contents(store) == before
        new = stages(stores, "resume", new="1", parked=old, cases=FIRST_OF_EACH_CODE)["resume"]
    return {name: (*said[name], new[name] != old[name]["outcome"]) for name in said}


@pytest.mark.parametrize("name", FIRST_OF_EACH_CODE)
def test_the_command_agrees_with_a_real_resume(answers, name):
    done, folder, store_is_the_same, harmed = answers[name]
    code = CASES[name]["new"]
    assert done.returncode == {"": 0, "unknown": 3}.get(code, 1), done.output
    assert harmed == bool(code)
    (trial,) = results_in(folder)["trials"]
    assert {finding["code"] for finding in trial["findings"]} == {code} - {"", "unknown"}
    assert store_is_the_same
    shown = done.output + str([path.read_bytes() for path in folder.rglob("*.*")])
    assert PRIVATE not in shown and PASSWORD not in shown


def test_a_graph_that_sets_up_its_own_postgres_saver_migrates_nothing(tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with postgres(port) as address:
        stages(address, "park", cases=["renamed"])
        store = store_of(f"postgresql://postgres@127.0.0.1:{port}/postgres", "renamed")
        with psycopg.connect(store) as connection:
            connection.execute("DELETE FROM checkpoint_migrations WHERE v > 5")
        (tmp_path / "app.py").write_text(
            "import shop\nfrom langgraph.checkpoint.postgres import PostgresSaver\n"
            f"opened = PostgresSaver.from_conn_string({store!r})\n"
            "saver = opened.__enter__()\nsaver.setup()\n"
            "graph = shop.renamed().compile(checkpointer=saver)\n"
        )
        before, words = contents(store), ["parked", "--graph", "app:graph", "--store", store]
        how = {"cwd": tmp_path, "env": {"PYTHONPATH": str(HERE)}}
        refused = command(*words, **how)
        assert refused.returncode == 2
        assert f"refused its connection to 127.0.0.1:{port}" in refused.output
        allowed = command(*words, "--allow", f"127.0.0.1:{port}", **how)
        assert allowed.returncode == 0, allowed.output
        assert contents(store) == before
