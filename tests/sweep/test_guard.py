"""What a sweep keeps a program from, and what it keeps out of its report."""

import re
import shlex
import shutil
import socket
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from support import command
from sweep.programs import needs_seccomp

from resume_conformance.harness.cli.main import main

pytestmark = needs_seccomp
PYTHON = shlex.quote(sys.executable)
WRITES = 'echo > "$RESUME_STATE_DIR/a"'


def sweep(folder, line, *more, env=None):
    words = ["--start", f"{line}; {WRITES}", "--recover", "true", "--verify", "true"]
    return command("sweep", *words, "--point", "write-1/after", *more, cwd=folder, env=env)


def was_reached(other):
    other.setblocking(False)
    with suppress(BlockingIOError):
        return bool(
            other.recv(9) if other.type == socket.SOCK_DGRAM else other.accept()[0].close() is None
        )
    return False


@pytest.mark.parametrize("options", [[], ["--allow", "{}"], ["--no-guard"]])
def test_the_guard_is_on_even_if_the_error_is_swallowed(tmp_path, options):
    with socket.create_server(("127.0.0.1", 0)) as other:
        address = f"127.0.0.1:{other.getsockname()[1]}"
        line = f'{PYTHON} -S -c "import socket; socket.socket().connect_ex({other.getsockname()})"'
        done = sweep(tmp_path, line, *(word.format(address) for word in options))
        assert (done.returncode, was_reached(other)) == ((0, True) if options else (1, False))
    assert (f'allow = ["{address}"]' in done.output) == (not options), done.output


def test_a_block_names_the_variable_that_held_the_address(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        env = {"PAY_URL": f"http://localhost:{other.getsockname()[1]}/v1"}
        code = "import os, urllib.request as r; r.urlopen(os.environ['PAY_URL'], b'')"
        done = sweep(tmp_path, f'{PYTHON} -S -c "{code}"', env=env)
    assert (done.returncode, 'url-env = ["PAY_URL=/v1"]' in done.output) == (1, True), done.output


UDP = '{python} -S -c "import socket; socket.socket(type=socket.SOCK_DGRAM).'
SENDERS = {
    "sendto": UDP + 'sendto(bytes(1), {address})"',
    "sendmsg": UDP + 'sendmsg([bytes(1)], [], 0, {address})"',
    "dgram": """node -e 'const s = require("dgram").createSocket("udp4");
        for (const n of "ab") s.send(n, {address[1]}, "127.0.0.1", () => n == "b" && s.close())'""",
}


@pytest.mark.parametrize("sender", SENDERS)
def test_a_datagram_is_stopped(tmp_path, sender):
    if sender == "dgram" and not shutil.which("node"):
        pytest.skip("needs Node")
    with socket.socket(type=socket.SOCK_DGRAM) as other:
        other.bind(("127.0.0.1", 0))
        done = sweep(tmp_path, SENDERS[sender].format(python=PYTHON, address=other.getsockname()))
        assert (done.returncode, was_reached(other)) == (1, False), done.output


OWN_SERVER = """
import os, socket, sys, time
file = os.environ["RESUME_STATE_DIR"] + "/port"
if "serve" in sys.argv:
    server = socket.create_server(("127.0.0.1", 0))
    open(file, "w").write(str(server.getsockname()[1]))
    os.fork() or time.sleep(600)
else:
    socket.create_connection(("localhost", int(open(file).read())))
"""


def test_a_port_of_the_runs_own_set_up_needs_no_allow(tmp_path):
    (tmp_path / "own.py").write_text(OWN_SERVER)
    done = sweep(tmp_path, f"{PYTHON} own.py || exit 1", "--setup", f"{PYTHON} own.py serve")
    assert done.returncode == 0, done.output


def test_without_seccomp_the_sweep_refuses_to_start(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr("resume_conformance.harness.sweep.program.parts.kernel_can_stop", bool)
    monkeypatch.chdir(tmp_path)
    assert main(["sweep", "--start", "touch ran", "--recover", "true"]) == 2
    assert ("--no-guard" in capsys.readouterr().err, list(tmp_path.iterdir())) == (True, [])


def test_a_signal_does_not_make_a_stopped_call_fail(tmp_path):
    (tmp_path / "ticks.py").write_text("""if 1:
        import os, signal, socket
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.setitimer(signal.ITIMER_REAL, 0.0002, 0.0002)
        os.chdir(os.environ["RESUME_STATE_DIR"])
        open("0", "w").close()
        for number in range(100):
            os.rename(str(number), str(number + 1))
            with socket.create_connection(("127.0.0.1", os.environ["RESUME_SMTP_PORT"])) as mail:
                assert mail.recv(3) == b"220"
        signal.setitimer(signal.ITIMER_REAL, 0)
    """)
    done = sweep(tmp_path, f"{PYTHON} ticks.py || exit 1")
    assert done.returncode == 0, done.output


@pytest.mark.parametrize("asked", [False, True])
def test_what_a_program_prints_is_in_the_terminal_and_the_log_alone(tmp_path, asked):
    (tmp_path / "fail.py").write_text("raise LookupError('ann@example.com' + '\\nmore' * 30)")
    (logs := tmp_path / "logs").mkdir()
    options = ["--recover", f"{PYTHON} fail.py", *["--report-output"] * asked]
    done = sweep(tmp_path, "true", *options, env={"TMPDIR": str(logs)})
    assert "the recovery failed (exit status 1: LookupError)" in done.output
    log = Path(re.search(r"printed: (\S+\.log)", done.output)[1])
    assert "ann@example.com" in done.output and "ann@example.com" in log.read_text()
    assert (log.parent, log.stat().st_mode & 0o777) == (logs, 0o600)
    files = (tmp_path / "resume-report").glob("*.*")
    assert any("ann@example.com" in file.read_text() for file in files) == asked


@pytest.mark.parametrize("name", ["index.html", "results.json", "junit.xml", "matrix.md"])
def test_a_users_own_file_is_not_replaced(tmp_path, name):
    (tmp_path / name).write_text("mine")
    done = sweep(tmp_path, "touch ran", "--out", ".")
    assert (done.returncode, f"{name} was not written by" in done.output) == (2, True)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "mine"}
