"""The fixture itself: which functions it takes, the lines that it names, and its guard."""

import asyncio
import ctypes
import inspect
import os
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import partial
from importlib import import_module
from urllib.request import urlopen

import aiohttp
import pytest
from sweep.programs import needs_seccomp

from resume_conformance import CrashSweep, SweepRun
from resume_conformance.harness.processes.template import Template

FAILS = pytest.fail.Exception


def blocking(run):
    urlopen(f"{run.url}/charges", b"{}").read()


async def in_a_thread(run):
    await asyncio.to_thread(urlopen, f"{run.url}/charges", b"{}")


async def in_the_loop(run):
    async with aiohttp.request("POST", f"{run.url}/charges", json={}):
        pass


def keyed(run: SweepRun):
    urlopen(f"{run.url}/charges", f"key={run.id}".encode()).read()


KEYED = {"key-field": "key", "thorough": False}


@pytest.mark.parametrize("program", [blocking, in_a_thread, in_the_loop])
def test_a_finding_fails_the_test_and_names_the_line(crash_sweep: CrashSweep, program, tmp_path):
    with pytest.raises(FAILS) as failure:
        crash_sweep(program, program, thorough=False)
    line = inspect.getsourcelines(program)[1] + 1
    assert f"test_fixture.py:{line} took effect twice: no idempotency key" in str(failure.value)
    assert "RESUME_SWEEP_POINT=post-charges/after pytest " in str(failure.value)
    assert (tmp_path / "resume-report" / "index.html").is_file()


def test_the_variable_reruns_one_point(crash_sweep, monkeypatch):
    monkeypatch.setenv("RESUME_SWEEP_POINT", "post-charges/before")
    assert [t.scenario for t in crash_sweep(blocking, blocking).trials] == ["post-charges/before"]


def test_closures_partials_and_functions_of_no_argument(crash_sweep):
    def countdown(run, left, *, then=keyed):
        return countdown(run, left - 1) if left else then(run)

    def recover():
        assert os.environ["MY_API"] == os.environ["RESUME_SERVICE_URL"] + "/v1"
        keyed(SweepRun(os.environ["RESUME_SERVICE_URL"], None, os.environ["RESUME_RUN_ID"]))

    results = crash_sweep(partial(countdown, left=2), recover, config=KEYED, url_env="MY_API=/v1")
    assert len(results.trials) == 2


def test_it_works_while_an_event_loop_runs(crash_sweep):
    async def test():
        return crash_sweep(keyed, keyed, config=KEYED)

    assert len(asyncio.run(test()).trials) == 2


def test_a_failed_clean_run_shows_its_output(crash_sweep):
    def start():
        print("about to fail")
        assert 1 + 1 == 3

    with pytest.raises(FAILS, match=r"(?s)clean run failed.*about to fail.*\(1 \+ 1\) == 3"):
        crash_sweep(start, start)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"recover": "python app.py"}, "recover must be a function"),
        ({"recover": lambda one, two: None}, "takes the run, or nothing"),
        ({"recover": partial(print, threading.Lock())}, "cannot be sent to another process"),
        ({"allow": "localhost"}, "localhost:5432"),
        ({"config": {"routes": []}}, "Did you mean route"),
        ({"thorugh": False}, "Did you mean thorough"),
        ({"point": "post-charge/after"}, "Did you mean post-charges/after"),
    ],
)
def test_wrong_arguments(crash_sweep, arguments, words):
    with pytest.raises(FAILS, match=words):
        crash_sweep(**{"start": keyed, "recover": keyed} | arguments)


@pytest.fixture
def other():
    """A second server on loopback. It counts the connections that reach it."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        yield server


def connections_to(server):
    count = 0
    with suppress(BlockingIOError):
        while True:
            server.accept()[0].close()
            count += 1
    return count


def by_socket(port):
    socket.create_connection(("127.0.0.1", port)).close()


def by_asyncio(port):
    asyncio.run(asyncio.open_connection("localhost", port))


def by_child_process(port):
    code = f"import socket; socket.create_connection(('127.0.0.1', {port}))"
    subprocess.run([sys.executable, "-S", "-c", code], check=True)


@pytest.mark.parametrize("connect", [by_socket, by_asyncio])
def test_an_undeclared_connection_fails_the_test_even_if_it_is_swallowed(
    crash_sweep, other, connect
):
    port = other.getsockname()[1]

    def program(run):
        with suppress(OSError):
            connect(port)
        keyed(run)

    with pytest.raises(FAILS, match=rf"connection to \S+:{port} at \S*test_fixture.py:\d+"):
        crash_sweep(program, program, config=KEYED, check=False)
    assert connections_to(other) == 0


@needs_seccomp
def test_the_kernel_stops_a_child_process(crash_sweep, other):
    program = partial(by_child_process, other.getsockname()[1])
    with pytest.raises(FAILS, match="was blocked"):
        crash_sweep(program, program)
    assert connections_to(other) == 0


def test_a_declared_address_is_let_through(crash_sweep, other):
    port = other.getsockname()[1]

    def program(run):
        by_socket(port)
        keyed(run)

    crash_sweep(program, program, config=KEYED, allow=f"localhost:{port}")
    assert connections_to(other) == 6


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux ties a process to a thread")
def test_the_warm_process_outlives_the_thread_of_an_earlier_sweep(sweep, tmp_path, monkeypatch):
    (tmp_path / "slow.py").write_text("import time\ntime.sleep(1)\ndef recover(): ...")
    monkeypatch.syspath_prepend(tmp_path)
    slow = import_module("slow")
    libc, key, start = ctypes.CDLL(None), ctypes.c_uint(), Template.__init__
    libc.pthread_key_create(ctypes.byref(key), libc.usleep)

    def on_a_thread_that_ends_late(*arguments):
        # As on a busy machine, the thread lives on for a moment after Python has joined it.
        libc.pthread_setspecific(key, ctypes.c_void_p(500_000))
        start(*arguments)

    monkeypatch.setattr(Template, "__init__", on_a_thread_that_ends_late)
    for recover in (keyed, slow.recover):
        assert len(sweep(keyed, recover, config=KEYED).trials) == 2
