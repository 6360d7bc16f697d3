"""Commits to a database server, as the proxy sees them, and a server that goes down."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from sweep.ledger import assert_one_point_for_each_commit, ledger
from sweep.programs import call, codes, free_port, kinds, step

from resume_conformance.adapters.langgraph.cluster import find_binaries, private_cluster
from resume_conformance.harness.sweep.summary import exit_status


def commits_in(results):
    clean_run = results.targets[0].clean_runs[0]
    return [event.text.removeprefix("commits ") for event in clean_run if event.kind == "write"]


@pytest.fixture(scope="module")
def postgres():
    pytest.importorskip("psycopg")
    if not find_binaries():
        pytest.skip("needs PostgreSQL's server")
    with (
        tempfile.TemporaryDirectory() as folder,
        private_cluster(Path(folder), port := free_port()),
    ):
        yield port


def to_postgres(port=None, **options):
    import psycopg

    port = port or os.environ["RESUME_STORE_PORT"]
    return psycopg.connect(f"host=127.0.0.1 port={port} user=postgres", **options)


@pytest.mark.parametrize(
    ("together", "options"),
    [(True, {}), (False, {}), (False, {"autocommit": True, "prepare_threshold": 0})],
)
def test_commits_to_postgres(sweep, postgres, together, options):
    program = ledger(lambda run: to_postgres(**options), together)
    results = sweep(**program, store=f"localhost:{postgres}", skip="*/store-down")
    words = "commits INSERT on ledger" + ", INSERT on done" * together
    assert_one_point_for_each_commit(results, together, words)


def test_copy_execute_and_a_select_that_writes(sweep, postgres):
    with to_postgres(postgres, autocommit=True) as db:
        db.execute("CREATE TABLE rows (run TEXT)")
        db.execute(
            "CREATE FUNCTION book() RETURNS void AS $$ INSERT INTO rows VALUES ('') $$ LANGUAGE sql"
        )
        db.execute("CREATE FUNCTION peek() RETURNS int STABLE AS $$ SELECT 1 $$ LANGUAGE sql")

    def start(run):
        with to_postgres(autocommit=True) as db:
            with db.cursor().copy("COPY rows FROM STDIN") as copy:
                copy.write_row([run.id])
            with db.cursor().copy("COPY rows TO STDOUT") as copy:
                list(copy)
            db.execute("PREPARE add (text) AS INSERT INTO rows VALUES ($1)")
            db.execute("EXECUTE add('a')")
            db.execute("SELECT peek(), random()")
            db.execute("SELECT book()")

    def verify(run):
        with to_postgres(postgres) as db:
            return db.execute("SELECT FROM rows WHERE run = %s", [run.id]).rowcount == 1

    results = sweep(
        start,
        lambda: None,
        verify=verify,
        store=f"localhost:{postgres}",
        point=["write-1/before", "write-1/after"],
    )
    assert commits_in(results) == ["COPY on rows", "INSERT on rows", "SELECT book()"]
    assert codes(results) == {"write-1/before": ["verify-failed"]}


def test_a_reply_that_waits_on_a_postgres_lock_is_not_hung(sweep, postgres):
    def reply(run):
        with to_postgres(postgres, autocommit=True) as db:
            db.execute("SELECT pg_advisory_lock(hashtext(%s))", [run.id])
            step(run, "sent", lambda: call(run, "/refunds"))

    results = sweep(lambda: None, reply=reply, point="reply/race", allow=f"127.0.0.1:{postgres}")
    assert (exit_status(results), kinds(results)) == (0, set())


@pytest.fixture(scope="module")
def redis(tmp_path_factory):
    if not shutil.which("redis-server"):
        pytest.skip("needs Redis's server")
    port, folder = free_port(), tmp_path_factory.mktemp("redis")
    words = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            yield f"127.0.0.1:{port}"
        finally:
            server.kill()


def ask(*commands):
    """Sends them all at once, and returns the first line of the answers."""
    sent = ""
    for words in map(str.split, (*commands, "QUIT")):
        sent += f"*{len(words)}\r\n" + "".join(f"${len(word)}\r\n{word}\r\n" for word in words)
    with socket.create_connection(("127.0.0.1", int(os.environ["RESUME_STORE_PORT"]))) as store:
        store.sendall(sent.encode())
        return store.makefile().read().split()[0]


def test_writes_to_redis(sweep, redis):
    def program(run):
        if ask(f"EXISTS done-{run.id}") == ":0":
            ask(f"RPUSH ledger-{run.id} row", f"SET done-{run.id} 1")

    def verify(run):
        return ask(f"LLEN ledger-{run.id}") == ":1"

    results = sweep(program, verify=verify, store=redis, thorough=True, skip="*/store-down")
    assert_one_point_for_each_commit(results, False, "commits RPUSH")


def test_redis_itself_says_which_commands_write(sweep, redis):
    def program(run):
        ask("LPUSH q SET b", "LMOVE q r LEFT LEFT", "GET DELETE", "BLPOP r 1")
        ask("MULTI", "INCR n", "GET n", "SETBIT m 1 1", "EXEC", "MULTI", "DEL n", "DISCARD")

    results = sweep(program, verify=lambda: None, store=redis, point="write-1/before")
    assert commits_in(results) == ["LPUSH", "LMOVE", "BLPOP", "INCR, SETBIT"]


@pytest.mark.parametrize("broken", [True, False])
def test_a_database_that_is_down_in_the_recovery(sweep, redis, broken):
    def program(run):
        is_charged = False
        with suppress(*(OSError, IndexError) * broken):
            is_charged = ask(f"EXISTS charged-{run.id}") == ":1"
        if not is_charged:
            call(run, "/charges")
            ask(f"SET charged-{run.id} 1")
        ask(f"SET done-{run.id} 1")

    results = sweep(program, store=redis, thorough=True, point="write-2/*")
    assert {point.rpartition("/")[2] for point in codes(results)} == (
        {"store-down"} if broken else set()
    )
    assert exit_status(results) == broken
