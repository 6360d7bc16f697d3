"""`resume-conformance sweep`, on shell commands."""

import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from support import COMMAND, command, results_in

from resume_conformance.harness.cli.main import main

# Posts to the path in its first argument, with the headers in the others.
CLIENT = """
import os, socket, sys
host, port = os.environ["RESUME_SERVICE_URL"].removeprefix("http://").split(":")
with socket.create_connection((host, int(port))) as service:
    head = [f"POST {sys.argv[1]} HTTP/1.1", "Host: mock", *sys.argv[2:], "", ""]
    service.sendall("\\r\\n".join(head).encode())
    service.recv(1000)
"""
POST = f"{shlex.quote(sys.executable)} -S post.py"
KEYED = f'{POST} /charges "Idempotency-Key: $RESUME_RUN_ID"'


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    (tmp_path / "post.py").write_text(CLIENT)
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def sweep(capsys):
    def sweep(start, recover=None, *more):
        status = main(
            ["sweep", "--start", start, "--recover", recover or start, "--no-thorough", *more]
        )
        return status, "".join(capsys.readouterr())

    return sweep


def is_alive(pid):
    return Path(f"/proc/{int(pid)}").exists()


def test_a_finding_its_report_and_its_rerun(sweep, tmp_path, capsys):
    status, output = sweep(f"{POST} /charges", None, "-n", "2")
    assert status == 1
    assert "POST /charges took effect twice: no idempotency key was sent" in output
    before, after = results_in(tmp_path)["trials"]
    assert (before["verdicts"]["EO"], after["verdicts"]["EO"]) == ("pass", "fail")
    blamed = [after["history"][seq]["kind"] for seq in after["findings"][0]["events"]]
    assert blamed == ["effect", "kill", "effect"]
    assert main(["report", "resume-report", "--out", "again"]) == 0
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    elsewhere = subprocess.run(after["rerun"], shell=True, cwd="/", env=os.environ | {"PATH": path})
    assert elsewhere.returncode == 1
    rerun = json.loads((tmp_path / "resume-report/rerun/results.json").read_text())
    assert [trial["scenario"] for trial in rerun["trials"]] == [after["scenario"]]
    assert results_in(tmp_path)["trials"] == [before, after]


def test_commands_keep_their_environment_and_get_no_input(sweep, tmp_path, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "mine")
    monkeypatch.setenv("no_proxy", "internal")
    monkeypatch.delenv("NO_PROXY", raising=False)
    checks = [
        f'[ "$HOME:$MY_TOKEN:$(pwd -P)" = "{os.environ["HOME"]}:mine:{tmp_path}" ]',
        '[ "$NO_PROXY" = internal,127.0.0.1,localhost ]',
        '[ "$API" = "$RESUME_SERVICE_URL" ]',
        '[ -z "$(cat)$(ls "$RESUME_STATE_DIR")" ]',
    ]
    status, output = sweep(" && ".join([*checks, KEYED]), KEYED, "--url-env", "API")
    assert (status, "2 points: 2 safe." in output) == (0, True), output


def test_a_failed_clean_run_shows_its_output_as_text(sweep):
    status, output = sweep(r"printf 'no \033[2Jdatabase\n' >&2; exit 7")
    assert status == 3
    assert "the clean run failed: start failed (exit status 7)" in output
    assert r"no \x1b[2Jdatabase" in output


def test_output_that_the_terminal_cannot_encode(tmp_path):
    arguments = ["--start", r"printf 'caf\303\251'; exit 1", "--recover", "true"]
    done = command("sweep", *arguments, cwd=tmp_path, env={"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, r"caf\xe9" in done.output) == (3, True), done.output


def test_a_shell_dies_with_its_program_and_nothing_is_left_behind(sweep, tmp_path):
    helper = "setsid sleep 600 & echo $! >> pids"
    status, output = sweep(f"{helper}; timeout 600 {KEYED} || touch went-on", KEYED)
    assert status == 0, output
    assert not (tmp_path / "went-on").exists()
    assert [is_alive(pid) for pid in (tmp_path / "pids").read_text().split()] == [False] * 4


def test_a_command_that_outlasts_the_deadline(sweep):
    status, output = sweep("sleep 600", None, "--deadline", "0.2")
    assert (status, "still running after 0.2 s" in output) == (3, True)


def test_no_secret_reaches_a_report_or_the_terminal(sweep, tmp_path, monkeypatch):
    monkeypatch.setenv("BOT_TOKEN", "hunter2-env")
    (tmp_path / "app.sh").write_text(f"""
        {POST} "/bot/$BOT_TOKEN/hunter2-path?api_key=hunter2-query&k=hunter2" \\
            'Authorization: Bearer hunter2-bearer' 'Cookie: a=1; b=hunter2-cookie' \\
            'X-Api-Key: hunter2-path' "Idempotency-Key: hunter2-bearer-$$"
        [ "$1" = start ] && exit
        echo hunter2-env hunter2-query hunter2-bearer hunter2-cookie hunter2-path $3; exit 1
    """)
    status, output = sweep("sh app.sh start", "sh app.sh recover --token hunter2-flag", "-v")
    assert status == 1
    assert "the key changed from '[hidden]-" in output
    assert "hunter2" not in output
    for file in (tmp_path / "resume-report").glob("*.*"):
        assert "hunter2" not in file.read_text(), file


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--reply", " "], "--reply is empty"),
        (["-n", "many"], "-n must be a whole number"),
        (["--deadline", "nan"], "more than 0 seconds"),
        (["--url-env", "http://localhost"], "a name such as"),
        (["--config", "absent.toml"], "Cannot read absent.toml"),
        (["--out", "post.py"], "Choose another --out"),
        (["--point", "post-charges"], "Did you mean post-charges/"),
    ],
)
def test_wrong_usage(sweep, tmp_path, arguments, words):
    status, output = sweep(KEYED, KEYED, *arguments)
    assert (status, words in output) == (2, True), output
    assert not (tmp_path / "resume-report").exists()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_sweep_leaves_no_process(tmp_path, stop):
    os.mkfifo(tmp_path / "told")
    hang = 'setsid sleep 600 & echo $! "$RESUME_STATE_DIR" > told; wait'
    recover = f"if [ -e once ]; then {hang}; fi; touch once; {KEYED}"
    words = [*COMMAND, "sweep", "--start", KEYED, "--recover", recover, "--no-thorough", "-n", "1"]
    listen = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(words, preexec_fn=listen) as process:
        pid, state_dir = (tmp_path / "told").read_text().split()
        process.send_signal(stop)
    for _ in range(600):
        if not Path(state_dir).exists():
            break
        time.sleep(0.05)
    assert not is_alive(pid)
    if stop == signal.SIGINT:
        results = results_in(tmp_path)
        assert (process.returncode, results["complete"], len(results["trials"])) == (130, False, 1)


def test_a_proxy_does_not_swallow_the_calls(tmp_path):
    code = "import os, urllib.request as r; r.urlopen(os.environ['RESUME_SERVICE_URL'], b'')"
    line = shlex.join([sys.executable, "-S", "-c", code])
    with socket.socket() as proxy:
        proxy.bind(("127.0.0.1", 0))
        env = {"http_proxy": f"http://127.0.0.1:{proxy.getsockname()[1]}"}
        arguments = ["--start", line, "--recover", line, "--point", "post/before"]
        done = command(
            "sweep", *arguments, cwd=tmp_path, env=env | {"no_proxy": "", "NO_PROXY": ""}
        )
    assert done.returncode == 0, done.output


def test_a_deploy_that_makes_its_keys_in_another_way(sweep):
    status, output = sweep(*(f'{POST} /c "Idempotency-Key: {version}"' for version in "ab"))
    assert (status, "post-c/after  key-changed" in output) == (1, True), output


def test_a_closed_pipe_changes_no_status(tmp_path):
    words = [*COMMAND, "sweep", "--start", KEYED, "--recover", KEYED, "--no-thorough"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as process:
        process.stdout.close()
    assert (process.returncode, results_in(tmp_path)["complete"]) == (0, True)


def test_an_internal_error_is_no_finding(sweep, monkeypatch):
    monkeypatch.setattr("resume_conformance.harness.checkers.sweep.judge.judged", None)
    status, output = sweep(KEYED)
    assert (status, "an internal error" in output) == (3, True)


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = os.openpty()
    words = [*COMMAND, "sweep", "--start", KEYED, "--recover", KEYED, "--no-thorough"]
    shown = b""
    with (
        subprocess.Popen(words, stdout=theirs, env=os.environ | {"TERM": "xterm"}),
        suppress(OSError),
    ):
        os.close(theirs)
        while data := os.read(ours, 4096):
            shown += data
    os.close(ours)
    assert b"Points" in shown and b"2/2" in shown and b"2 points: 2 safe." in shown


def test_progress_counts_the_points(sweep):
    assert "1 of 2  safe      post-charges/after\n2 of 2  safe" in sweep(KEYED, None, "-n", "1")[1]
