"""A program that is a server, with its clients, its set-up and its teardown."""

import os
import signal
import socket
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.request import urlopen

import pytest
from support import COMMAND, command, results_in
from sweep.programs import call, codes, kinds, step

from resume_conformance.harness.sweep.summary import exit_status, summary


def client(path):
    return lambda: urlopen(f"http://127.0.0.1:{os.environ['RESUME_APP_PORT']}{path}", b"").read()


def server(keeps_orders=True, key=True, in_background=False, resumes=True):
    def serve(run):
        orders, approved = set(), run.state_dir / "approved"

        def refund():
            time.sleep(0.1 * in_background)
            step(run, "sent", lambda: call(run, "/refunds", run.id if key else None))

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                if self.path == "/start":
                    orders.add(1)
                    (run.state_dir / "order").touch()
                elif not (orders or (keeps_orders and (run.state_dir / "order").exists())):
                    return self.send_error(404)
                else:
                    approved.touch()
                    threading.Thread(target=refund).start() if in_background else refund()
                self.send_response(202)
                return self.end_headers()

        if in_background and resumes and approved.exists():
            threading.Thread(target=refund).start()
        address = ("127.0.0.1", int(os.environ["RESUME_APP_PORT"]))
        ThreadingHTTPServer(address, Handler).serve_forever()

    return serve


@pytest.fixture
def sweep_server(crash_sweep):
    def sweep(serve, **options):
        options["thorough"] = False
        return crash_sweep(
            client("/start"), reply=client("/yes"), serve=serve, check=False, **options
        )

    return sweep


def test_a_client_that_failed_with_its_server_is_given_again(sweep_server):
    results = sweep_server(server(), workers=2)
    assert exit_status(results) == 0
    spawned = [event.process for event in results.trials[1].history if event.kind == "spawn"]
    assert spawned == ["serve", "start", "reply", "serve again", "reply again"]


def test_an_approval_that_lives_only_in_memory(sweep_server):
    results = sweep_server(server(keeps_orders=False), point="reply/parked")
    assert codes(results) == {"reply/parked": ["pause-lost"]}


@pytest.mark.parametrize("in_background", [False, True])
def test_a_double_click(sweep_server, in_background):
    results = sweep_server(server(key=False, in_background=in_background), point="reply/race")
    assert kinds(results) == {"no-key", "consumed-twice"}


@pytest.mark.parametrize(("resumes", "found"), [(True, set()), (False, {"never-ends"})])
def test_work_in_the_background_is_awaited_and_its_client_not_given_again(
    sweep_server, resumes, found
):
    def until(run):
        return (run.state_dir / "sent").exists()

    serve = server(in_background=True, resumes=resumes)
    results = sweep_server(serve, until=until, point="post-refunds/before", deadline=3)
    assert (kinds(results), exit_status(results)) == (found, len(found))
    assert "reply again" not in {event.process for event in results.trials[0].history}


@pytest.mark.parametrize("tries_again", [True, False])
def test_a_server_that_is_slow_to_retry_is_not_taken_to_have_given_up(crash_sweep, tries_again):
    def serve(run):
        def refund():
            for _ in range(1 + tries_again):
                with suppress(OSError):
                    call(run, "/search", None)
                    break
                for _ in range(5):  # Such short sleeps are not skipped.
                    time.sleep(0.3)
            call(run, "/refunds", run.id)
            (run.state_dir / "ended").touch()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                threading.Thread(target=refund).start()
                self.send_response(202)
                self.end_headers()

        address = ("127.0.0.1", int(os.environ["RESUME_APP_PORT"]))
        ThreadingHTTPServer(address, Handler).serve_forever()

    def until(run):
        return (run.state_dir / "ended").exists()

    options = {"point": "post-search/outage", "deadline": 4, "check": False}
    options["config"] = {"route": [{"path": "/search", "effect": False}]}
    results = crash_sweep(client("/start"), serve=serve, until=until, **options)
    assert ("when it gives up" in summary(results)) == tries_again


def test_a_call_that_comes_long_after_the_response_asks_for_until(sweep_server, monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.sweep.driver.LATE_CALLS_LIMIT", 30)
    results = sweep_server(server(in_background=30))
    assert (exit_status(results), "Add --until" in results.trials[0].reasons["EO"]) == (3, True)


def test_a_server_with_a_fixed_port_is_swept_only_while_that_port_is_free(sweep_server):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]

        def serve(run):
            os.environ["RESUME_APP_PORT"] = str(port)
            server()(run)

        options = {"config": {"app-port": port}, "point": "post-refunds/after"}
        refused = sweep_server(serve, **options)
    assert "something already listens" in str(refused.trials[0].reasons)
    assert exit_status(sweep_server(serve, **options)) == 0


def test_a_failed_check_tells_of_the_retry_that_failed_before_it(sweep_server):
    def verify(run):
        return (run.state_dir / "sent").exists()

    results = sweep_server(server(keeps_orders=False), verify=verify, point="post-refunds/after")
    [found] = [f for f in results.trials[0].findings if f.code == "verify-failed"]
    assert "Before that, the client failed again when it was retried" in found.message


LEAVES_A_CHILD = "setsid sleep 600 & echo $! >> pids"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (
            ["--serve", "echo booting; sleep 600", "--deadline", "1"],
            "never listened on RESUME_APP_PORT",
        ),
        (["--serve", "echo booting; exit 98"], "--serve did not start: exit status 98"),
        (["--setup", f"echo booting; {LEAVES_A_CHILD}; exit 4"], "--setup failed (exit status 4)"),
        (["--setup", "echo booting", "--config", "down.toml"], "nothing listens at the upstream"),
    ],
)
def test_what_cannot_start_is_told_with_its_output_and_torn_down(tmp_path, options, words):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        upstream = f"http://127.0.0.1:{unused.getsockname()[1]}"
        (tmp_path / "down.toml").write_text(f"[[route]]\npath = '/a'\nupstream = '{upstream}'")
        always = ["--start", "true", "--recover", "true", "--teardown", "touch pids torn-down"]
        done = command("sweep", *always, *options, cwd=tmp_path)
    assert (done.returncode, words in done.output, "booting" in done.output) == (3, True, True), (
        done.output
    )
    assert (tmp_path / "torn-down").exists()
    assert not any(Path("/proc", pid).exists() for pid in (tmp_path / "pids").read_text().split())


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_stopped_sweep_tears_down_and_writes_what_it_has(tmp_path, stop):
    os.mkfifo(tmp_path / "told")
    (tmp_path / "sweep.toml").write_text("""
        start = 'echo a > "$RESUME_STATE_DIR/a"'
        recover = 'if [ -e once ]; then echo > told; sleep 600; fi; touch once'
        setup = 'sleep 600 & echo $! > "$RESUME_STATE_DIR/pid"'
        teardown = 'kill $(cat "$RESUME_STATE_DIR/pid") && echo >> torn-down'
        verify = "true"
        workers = 1
    """)
    listen = lambda: signal.signal(stop, signal.SIG_DFL)  # noqa: E731
    words = [*COMMAND, "sweep", "--config", "sweep.toml"]
    with subprocess.Popen(words, cwd=tmp_path, preexec_fn=listen) as process:
        (tmp_path / "told").read_text()
        process.send_signal(stop)
    results = results_in(tmp_path)
    assert (process.returncode, results["complete"], len(results["trials"])) == (
        128 + stop,
        False,
        1,
    )
    assert (tmp_path / "torn-down").read_text() == "\n" * 4
    assert "that the sweep did not reach" in results["targets"][0]["not_checked"][0]


def test_a_teardown_that_is_under_way_is_not_cut_off(tmp_path):
    os.mkfifo(tmp_path / "told")
    teardown = "echo > told; sleep 0.5; touch torn-down"
    words = [*COMMAND, "sweep", "--start", "true", "--recover", "true", "--teardown", teardown]
    with subprocess.Popen(words, cwd=tmp_path) as process:
        (tmp_path / "told").read_text()
        process.terminate()
    assert (process.returncode, (tmp_path / "torn-down").exists()) == (143, True)
