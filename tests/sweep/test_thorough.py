"""Faults that a program lives through, and kills at its own writes."""

import hashlib
import os
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support import command, results_in
from sweep.programs import call, codes, kinds, step

from resume_conformance.adapters.langgraph.cluster import find_binaries, private_cluster
from resume_conformance.harness.sweep.summary import exit_status, summary
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop

needs_seccomp = pytest.mark.skipif(not kernel_can_stop(), reason="needs seccomp's notifications")

# A server that counts each SET, and its client.
STORE = """
import os, socket, sys

address, count = ("127.0.0.1", int(os.environ["RESUME_STORE_PORT"])), 0
if sys.argv[1] == "serve":
    server = socket.create_server(address)
    os.fork() and sys.exit()
    while True:
        with server.accept()[0] as client:
            count += client.recv(9) == b"SET"
            client.send(b"%d" % count)
with socket.create_connection(address) as store:
    store.send(sys.argv[1].encode())
    print(int(store.recv(9)))
"""


def test_a_retry_with_a_new_key_doubles_only_what_was_applied(sweep):
    def program(run):
        try:
            call(run, "/c", run.id)
        except OSError:
            call(run, "/c", str(uuid.uuid4()))

    assert exit_status(sweep(program)) == 0
    doubled = {"post-c/lost-response": ["key-changed"], "post-c/500": ["key-changed"]}
    assert codes(sweep(program, thorough=True)) == doubled


def test_an_error_that_is_swallowed_loses_the_effect_and_one_that_is_not_is_recovered(sweep):
    def swallows(run):
        with suppress(OSError):
            call(run, "/c", run.id)

    lost = {"post-c/503": ["effect-lost"], "post-c/429": ["effect-lost"]}
    assert codes(sweep(swallows, thorough=True)) == lost
    results = sweep(lambda run: call(run, "/c", run.id), thorough=True)
    assert (exit_status(results), len(results.trials)) == (0, 6)


@needs_seccomp
@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize("atomic", [False, True])
def test_a_file_that_is_rewritten_in_place_in_node(tmp_path, atomic):
    (tmp_path / "app.mjs").write_text(f"""
        import fs from "node:fs/promises";
        const file = process.env.RESUME_STATE_DIR + "/state.json";
        const draft = file + "{".new" * atomic}";
        const state = JSON.parse(await fs.readFile(file, "utf8").catch(() => "{{}}"));
        await fs.writeFile(draft, JSON.stringify({{ ...state, done: true }}));
        if (draft !== file) await fs.rename(draft, file);
    """)
    check = 'grep -q done "$RESUME_STATE_DIR/state.json"'
    words = ["--start", "node app.mjs", "--recover", "node app.mjs", "--verify", check]
    done = command("sweep", *words, "--thorough", cwd=tmp_path)
    assert done.returncode == (0 if atomic else 1), done.output
    assert "where it writes state.json" in results_in(tmp_path)["trials"][0]["summary"]
    assert ("the recovery failed (exit status 1): SyntaxError" in done.output) != atomic


def ledger(connect, together):
    """Adds a row and marks that as done, in one transaction or in two."""

    def program(run):
        with closing(connect(run)) as db:
            if not db.execute(f"SELECT 1 FROM done WHERE run = '{run.id}'").fetchall():
                db.execute(f"INSERT INTO ledger VALUES ('{run.id}')")
                together or db.commit()
                db.execute(f"INSERT INTO done VALUES ('{run.id}')")
                db.commit()

    def setup(run):
        with closing(connect(run)) as db:
            for table in ("ledger", "done"):
                db.execute(f"CREATE TABLE IF NOT EXISTS {table} (run TEXT)")
            db.commit()

    def verify(run):
        with closing(connect(run)) as db:
            return len(db.execute(f"SELECT 1 FROM ledger WHERE run = '{run.id}'").fetchall()) == 1

    return {"start": program, "setup": setup, "verify": verify, "thorough": True}


def assert_one_point_for_each_commit(results, together, words):
    assert len(results.trials) == (2 if together else 4)
    assert words in results.trials[0].summary
    between = dict.fromkeys(["write-1/after", "write-2/before"], ["verify-failed"])  # noqa: RUF024
    assert codes(results) == ({} if together else between)
    assert exit_status(results) == (0 if together else 1)


@needs_seccomp
@pytest.mark.parametrize("mode", ["delete", "truncate", "wal"])
@pytest.mark.parametrize("together", [False, True])
def test_commits_to_sqlite(sweep, mode, together):
    def connect(run):
        db = sqlite3.connect(run.state_dir / "shop.db")
        db.execute(f"PRAGMA journal_mode = {mode}")
        return db

    assert_one_point_for_each_commit(
        sweep(**ledger(connect, together)), together, "commits to shop.db"
    )


def test_a_flag_switches_off_what_the_config_switches_on(tmp_path):
    (tmp_path / "sweep.toml").write_text("""
        start = 'curl -sd "" "$RESUME_SERVICE_URL/c"'
        recover = 'curl -sd "" "$RESUME_SERVICE_URL/c"'
        thorough = true
    """)
    if not shutil.which("curl"):
        pytest.skip("needs curl")
    command("sweep", "--config", "sweep.toml", "--no-thorough", cwd=tmp_path)
    before, after = results_in(tmp_path)["trials"]
    assert (before["scenario"], "--no-thorough" in after["rerun"]) == ("post-c/before", True)


def test_without_thorough_a_program_with_no_call_is_untested(sweep):
    results = sweep(lambda: None, verify=lambda: None)
    assert (exit_status(results), "add --thorough" in summary(results)) == (3, True)


@needs_seccomp
def test_many_writes_are_sampled_and_the_sweep_says_so(sweep, monkeypatch):
    for module in ("points", "coverage"):
        monkeypatch.setattr(f"resume_conformance.harness.sweep.{module}.MAX_WRITES", 2)
    results = sweep(
        lambda run: [step(run, n, str) for n in "abcde"], verify=lambda: None, thorough=True
    )
    assert [t.scenario for t in results.trials[::2]] == ["write-1/before", "write-5/before"]
    assert "3 of its 5 writes, which were sampled" in summary(results)


@pytest.fixture(scope="module")
def postgres():
    pytest.importorskip("psycopg")
    if not find_binaries():
        pytest.skip("needs PostgreSQL's server")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder, private_cluster(Path(folder), port):
        yield port


def to_postgres(port=None, **options):
    import psycopg

    port = port or os.environ["RESUME_STORE_PORT"]
    return psycopg.connect(f"host=127.0.0.1 port={port} user=postgres", **options)


@pytest.mark.parametrize(
    ("together", "options"),
    [
        (True, {}),
        (False, {}),
        (False, {"autocommit": True}),
        (False, {"autocommit": True, "prepare_threshold": 0}),
    ],
)
def test_commits_to_postgres(sweep, postgres, together, options):
    program = ledger(lambda run: to_postgres(**options), together)
    results = sweep(**program, store=f"localhost:{postgres}")
    words = "commits INSERT on ledger" + ", INSERT on done" * together
    assert_one_point_for_each_commit(results, together, words)


def test_a_store_that_each_run_starts_on_a_port_of_its_own(tmp_path):
    (tmp_path / "store.py").write_text(STORE)
    (tmp_path / "sweep.toml").write_text(f"""
        setup = "{sys.executable} store.py serve"
        start = "{sys.executable} store.py SET"
        recover = "{sys.executable} store.py SET"
        verify = "test $({sys.executable} store.py GET) = 1"
        store = "auto"
        thorough = true
        workers = 2
    """)
    done = command("sweep", "--config", "sweep.toml", cwd=tmp_path)
    found = {t["scenario"]: len(t["findings"]) for t in results_in(tmp_path)["trials"]}
    assert (done.returncode, found) == (1, {"write-1/before": 0, "write-1/after": 1}), done.output
    done = command("sweep", "--config", "sweep.toml", "--setup", "true", cwd=tmp_path)
    assert (done.returncode, "in --setup, on RESUME_STORE_PORT" in done.output) == (3, True)


def test_a_reply_that_waits_on_a_postgres_lock_is_not_hung(sweep, postgres):
    def reply(run):
        with to_postgres(postgres, autocommit=True) as db:
            db.execute("SELECT pg_advisory_lock(hashtext(%s))", [run.id])
            step(run, "sent", lambda: call(run, "/refunds"))

    results = sweep(lambda: None, reply=reply, point="reply/race", allow=f"127.0.0.1:{postgres}")
    assert (exit_status(results), kinds(results)) == (0, set())


@pytest.mark.skipif(not shutil.which("redis-server"), reason="needs Redis's server")
def test_writes_to_redis(sweep, tmp_path):
    def ask(words):
        with socket.create_connection(("127.0.0.1", int(os.environ["RESUME_STORE_PORT"]))) as redis:
            redis.sendall(f"{words}\r\n".encode())
            return redis.recv(100).decode()

    def program(run):
        if ask(f"EXISTS done-{run.id}").startswith(":0"):
            ask(f"RPUSH ledger-{run.id} row")
            ask(f"SET done-{run.id} 1")

    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        port = unused.getsockname()[1]
    words = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    with subprocess.Popen(words, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            results = sweep(
                program,
                verify=lambda run: ask(f"LLEN ledger-{run.id}").startswith(":1"),
                store=f"127.0.0.1:{port}",
                thorough=True,
            )
        finally:
            server.kill()
    assert_one_point_for_each_commit(results, False, "commits RPUSH")


def test_a_hashed_key_is_tried_across_a_minute_only_when_thorough(sweep, monkeypatch):
    def program(run):
        call(run, "/c", hashlib.sha256(f"{run.id}{time.time() // 2}".encode()).hexdigest())

    monkeypatch.setattr("resume_conformance.harness.sweep.clock.MINUTE", 2)
    quick = sweep(program, point="post-c/before")
    assert "whether a hashed key changes with the minute" in summary(quick)
    assert kinds(sweep(program, point="post-c/after", thorough=True)) == {"key-changed"}
