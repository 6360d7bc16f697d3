"""Each fault finds a program that no other does, and passes its correct twin."""

import asyncio
import hashlib
import json
import os
import shutil
import signal
import socket
import sqlite3
import sys
import time
import urllib.request
from contextlib import closing, suppress
from datetime import date, datetime
from pathlib import Path

import aiohttp
import pytest
from aiohttp import web
from support import command, results_in
from sweep.programs import call, codes, kinds, needs_seccomp, notes, request, step

from resume_conformance.harness.sweep.faults import FAULTS
from resume_conformance.harness.sweep.summary import exit_status, summary

pytestmark = needs_seccomp


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.sweep.actions.GRACE_PERIOD", 1)
    monkeypatch.setattr("resume_conformance.harness.sweep.driver.LATE_EFFECTS_LIMIT", 0.5)


def post(run, key, timeout=None):
    asked = urllib.request.Request(f"{run.url}/c", b"{}", {"Idempotency-Key": key})
    return urllib.request.urlopen(asked, timeout=timeout).status


def on_timeout(broken):
    def program(run):
        try:
            post(run, run.id, timeout=80)
        except TimeoutError:
            post(run, run.id + "-again" * broken, timeout=80)

    return program


def on_outage(broken):
    def program(run):
        for attempt in range(4):
            with suppress(OSError):
                return post(run, run.id)
            time.sleep(attempt * 30)
        return sys.exit(0 if broken else 1)

    return program


def on_sigterm(broken):
    def program(run):
        def shut_down(*_):
            if broken:
                (run.state_dir / "done").touch()
            os._exit(0)

        signal.signal(signal.SIGTERM, shut_down)
        return (run.state_dir / "done").exists() or post(run, run.id)

    return program


def on_a_second_crash(broken, applied):
    def program(run):
        tries = len(list(run.state_dir.iterdir()))
        (run.state_dir / str(tries)).touch()
        if not (broken and tries == 2):
            post(run, run.id)
        elif applied:
            post(run, f"{run.id}-new")

    return program


def with_key_from(read):
    def twin(broken):
        return lambda run: post(run, run.id + (read() if broken else step(run, "part", read)))

    return twin


def hashed_date():
    return hashlib.sha256(str(date.today()).encode()).hexdigest()


TWINS = {
    "timeout": on_timeout,
    "outage": on_outage,
    "sigterm": on_sigterm,
    "before-twice": lambda broken: on_a_second_crash(broken, applied=False),
    "after-twice": lambda broken: on_a_second_crash(broken, applied=True),
    "next-day": with_key_from(hashed_date),
    "new-host": with_key_from(socket.gethostname),
}


def assert_found_only_by(fault, results):
    faults = {point.rpartition("/")[2] for point in codes(results)}
    # What a second kill after the call shows, one before it may show too.
    assert fault in faults and faults <= {fault, "before-twice"}, summary(results)
    (own,) = (row.cause for row in FAULTS if row.name == fault)
    assert [cause.advice for cause in results.targets[0].causes] == [own.advice]


@pytest.mark.parametrize("fault", TWINS)
def test_a_fault_at_a_call(sweep, fault):
    assert_found_only_by(fault, sweep(TWINS[fault](True), thorough=True, skip="write-*"))
    correct = sweep(TWINS[fault](False), point=f"post-c/{fault}")
    assert (exit_status(correct), len(correct.trials)) == (0, 1), summary(correct)


def test_every_fault_is_the_default_and_the_headline_says_what_was_left_out(crash_sweep):
    def program(run):
        post(run, run.id, timeout=80)

    results = crash_sweep(program, program, skip=["*/next-day", "*/new-*"])
    tried = {trial.scenario.removeprefix("post-c/") for trial in results.trials}
    assert tried >= {"lost-response", "500", "429", "timeout", "outage", "sigterm", "after-twice"}
    assert "11 safe. Left out: 2 points that match */next-day, */new-* (skip)." in summary(results)


@pytest.mark.parametrize(
    "read",
    [
        lambda: f"{datetime.now():%H}",
        lambda: time.strftime("%M"),
        lambda: f"{datetime.utcnow():%j}",
    ],
)
def test_each_unit_of_the_clock_moves(sweep, read):
    assert kinds(sweep(with_key_from(read)(True), point="post-c/next-day")) == {"key-changed"}


def test_the_time_out_of_an_event_loop_expires_too(sweep):
    async def program(run):
        for attempt in "ab":
            with suppress(TimeoutError):
                headers = {"Idempotency-Key": run.id + attempt}
                async with aiohttp.request("POST", f"{run.url}/c", headers=headers):
                    return

    assert kinds(sweep(program, point="post-c/timeout")) == {"key-changed"}


def test_a_program_that_outwaits_the_outage_is_not_checked_for_giving_up(sweep):
    def program(run):
        while True:
            with suppress(OSError):
                return post(run, run.id)
            time.sleep(0.3)

    results = sweep(program, point="post-c/outage", deadline=5)
    assert (exit_status(results), "when it gives up" in summary(results)) == (0, True)


def test_a_client_with_no_time_out_is_not_waited_for(sweep):
    results = sweep(lambda run: post(run, run.id), point="post-c/timeout", deadline=3600)
    assert (exit_status(results), "has no time-out" in notes(results).pop()) == (0, True)


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
def test_a_time_out_that_outlasts_the_wait_is_not_checked(tmp_path):
    line = 'curl -fsS -m 600 -d "" -H "Idempotency-Key: $RESUME_RUN_ID" $RESUME_SERVICE_URL/c'
    words = ["--start", line, "--recover", line, "--deadline", "5", "--point", "*/timeout"]
    done = command("sweep", *words, "--point", "*/after", cwd=tmp_path)
    assert (done.returncode, "Not checked: a time-out, as" in done.output) == (0, True), done.output


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize(
    ("fault", "part"),
    [
        ("timeout", "attempt"),
        ("next-day", "new Date().toDateString()"),
        ("next-day", "new Intl.DateTimeFormat().format()"),
        ("new-host", "os.hostname()"),
    ],
)
def test_in_node(tmp_path, fault, part):
    (tmp_path / "app.mjs").write_text(f"""
        import os from "node:os";
        for (const attempt of [1, 2]) try {{
          const headers = {{ "Idempotency-Key": process.env.RESUME_RUN_ID + {part} }};
          const signal = AbortSignal.timeout(80_000);
          await fetch(process.env.RESUME_SERVICE_URL + "/c", {{ method: "POST", headers, signal }});
          break;
        }} catch {{}}
    """)
    words = ["--start", "node app.mjs", "--recover", "node app.mjs", "--point", "post-c/after"]
    done = command("sweep", *words, "--point", f"post-c/{fault}", cwd=tmp_path)
    found = {t["scenario"] for t in results_in(tmp_path)["trials"] if t["findings"]}
    assert found == {f"post-c/{fault}"}, done.output


@pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
@pytest.mark.skipif(not any(Path("/usr/lib").glob("*/faketime")), reason="needs libfaketime")
def test_the_date_of_a_shell_moves_with_libfaketime(tmp_path):
    line = 'curl -fsS -d "" -H "Idempotency-Key: $RESUME_RUN_ID$(date +%F)" $RESUME_SERVICE_URL/c'
    done = command(
        "sweep", "--start", line, "--recover", line, "--point", "*/next-day", cwd=tmp_path
    )
    assert (done.returncode, "key-changed" in done.output) == (1, True), done.output


def ask(run, messages, **more):
    answer = request(run, "/v1/chat/completions", model="any", messages=messages, **more)
    return answer["choices"][0]["message"]


def turn_of(name, **arguments):
    return {"tools": [{"name": name, "arguments": arguments}]}


@pytest.mark.parametrize("broken", [True, False])
def test_a_model_that_rewords(sweep, broken):
    def program(run):
        def words():
            return ask(run, [{"role": "user"}])["tool_calls"][0]["function"]["arguments"]

        said = words() if broken else step(run, "turn", words)
        assert json.loads(said)["order"] == "Order 7"
        post(run, hashlib.sha256((run.id + said).encode()).hexdigest())

    config = {"model": {"turn": [turn_of("refund", order="Order 7", reason="it came broken")]}}
    results = sweep(program, config=config, point=["post-c/after", "post-c/reworded"])
    assert_found_only_by("reworded", results) if broken else None
    assert exit_status(results) == broken


def agent(broken, **more):
    def program(run):
        messages = [{"role": "user"}]
        while (turn := ask(run, messages, **more)).get("tool_calls"):
            messages.append(turn)
            for number, use in enumerate(turn["tool_calls"]):
                if not (broken and number):
                    call(run, "/" + use["function"]["name"], run.id)
                messages.append({"role": "tool", "tool_call_id": use["id"], "content": "ok"})

    return program


def test_a_model_that_merges_two_turns(sweep):
    config = {"model": {"turn": [turn_of("refund"), turn_of("mail"), {"say": "Done."}]}}
    options = {"config": config, "point": ["*/merged", "model-1/after"], "thorough": True}
    assert_found_only_by("merged", sweep(agent(True), **options))
    correct = sweep(agent(False), **options)
    assert (exit_status(correct), correct.trials[-1].requests.get("model 2")) == (0, None)
    with pytest.raises(pytest.fail.Exception, match="no point '\\*/merged'"):
        sweep(agent(True, parallel_tool_calls=False), **options)


@pytest.mark.parametrize("broken", [True, False])
def test_a_client_that_hangs_up(crash_sweep, broken):
    def serve(run):
        async def work():
            for path in ("/charges", "/emails"):
                headers = {"Idempotency-Key": run.id}
                async with aiohttp.request("POST", run.url + path, headers=headers):
                    pass

        async def handle(_):
            await (work() if broken else asyncio.shield(work()))
            return web.Response()

        (app := web.Application()).router.add_post("/", handle)
        port = int(os.environ["RESUME_APP_PORT"])
        web.run_app(app, host="127.0.0.1", port=port, handler_cancellation=True)

    def start():
        urllib.request.urlopen(f"http://127.0.0.1:{os.environ['RESUME_APP_PORT']}", b"")

    points = ["post-emails/client-gone", "post-emails/before"]
    results = crash_sweep(start, serve=serve, point=points, check=False, thorough=True)
    assert_found_only_by("client-gone", results) if broken else None
    assert exit_status(results) == broken


@pytest.mark.parametrize("broken", [True, False])
def test_racers_are_lined_up_although_each_writes_as_it_starts(sweep, broken):
    def connect(run):
        db = sqlite3.connect(run.state_dir / "db", isolation_level=None, timeout=30)
        db.executescript("BEGIN IMMEDIATE; CREATE TABLE IF NOT EXISTS claims (id UNIQUE); COMMIT")
        return closing(db)

    def start(run):
        with connect(run) as db:
            db.execute("PRAGMA journal_mode = wal")

    def reply(run):
        with connect(run) as db:
            is_free = not db.execute("SELECT * FROM claims").fetchall()
            claimed = is_free and db.execute("INSERT OR IGNORE INTO claims VALUES (1)").rowcount
            if is_free if broken else claimed:
                call(run, "/payouts")

    config = {"route": [{"path": "/payouts", "times": 1}]}
    results = sweep(start, reply=reply, point="reply/race", config=config)
    assert kinds(results) == ({"no-key", "consumed-twice"} if broken else set())
