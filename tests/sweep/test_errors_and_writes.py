"""Faults that a program lives through, and kills at its own writes."""

import shutil
import sqlite3
import sys
import threading
import uuid
from contextlib import suppress

import pytest
from support import command, results_in
from sweep.ledger import assert_one_point_for_each_commit, ledger
from sweep.programs import call, codes, needs_seccomp, step

from resume_conformance.harness.sweep.summary import exit_status, summary

ERRORS = ["*/lost-response", "*/[45]??"]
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
    assert codes(sweep(program, point=ERRORS)) == doubled


def test_an_error_that_is_swallowed_loses_the_effect_and_one_that_is_not_is_recovered(sweep):
    def swallows(run):
        with suppress(OSError):
            call(run, "/c", run.id)

    lost = {"post-c/503": ["effect-lost"], "post-c/429": ["effect-lost"]}
    assert codes(sweep(swallows, point=ERRORS)) == lost
    results = sweep(lambda run: call(run, "/c", run.id), point=ERRORS)
    assert (exit_status(results), len(results.trials)) == (0, 4)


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
    done = command("sweep", *words, cwd=tmp_path)
    assert done.returncode == (0 if atomic else 1), done.output
    assert "where it writes state.json" in results_in(tmp_path)["trials"][0]["summary"]
    assert ("the recovery failed (exit status 1: SyntaxError)" in done.output) != atomic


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


@needs_seccomp
def test_a_request_that_is_on_its_way_at_a_kill_is_never_the_recoverys(sweep):
    def program(run):
        saving = threading.Thread(target=lambda: [step(run, str(n), str) for n in range(12)])
        saving.start()
        step(run, "sent", lambda: call(run, "/messages"))
        saving.join()

    config = {"route": [{"path": "/messages", "times": 1, "repeatable": "after-crash"}]}
    results = sweep(program, config=config, point="write-*")
    assert exit_status(results) == 0, summary(results)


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
    assert (exit_status(results), "there is no point to try" in summary(results)) == (3, True)


@needs_seccomp
def test_many_writes_are_sampled_and_the_sweep_says_so(sweep, monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.sweep.points.MAX_WRITES", 2)
    results = sweep(
        lambda run: [step(run, n, str) for n in "abcde"], verify=lambda: None, thorough=True
    )
    assert [t.scenario for t in results.trials[::2]] == ["write-1/before", "write-5/before"]
    assert "3 of its 5 writes, which were sampled" in summary(results)


def test_a_store_that_each_run_starts_on_a_port_of_its_own(tmp_path):
    (tmp_path / "store.py").write_text(STORE)
    (tmp_path / "sweep.toml").write_text(f"""
        setup = "{sys.executable} store.py serve"
        start = "{sys.executable} store.py SET"
        recover = "{sys.executable} store.py SET"
        verify = "test $({sys.executable} store.py GET) = 1"
        store = "auto"
        skip = "*/store-down"
    """)
    done = command("sweep", "--config", "sweep.toml", cwd=tmp_path)
    found = {t["scenario"]: len(t["findings"]) for t in results_in(tmp_path)["trials"]}
    assert (done.returncode, found) == (1, {"write-1/before": 0, "write-1/after": 1}), done.output
    done = command("sweep", "--config", "sweep.toml", "--setup", "true", cwd=tmp_path)
    assert (done.returncode, "in --setup, on RESUME_STORE_PORT" in done.output) == (3, True)
