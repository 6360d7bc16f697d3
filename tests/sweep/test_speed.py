"""Warm starts, points side by side, and sampling. None of them may change a verdict."""

import shlex
import subprocess
import sys
import sysconfig

import pytest
from support import command, results_in
from sweep.programs import call, codes, needs_seccomp, step

from resume_conformance.harness.sweep.outcome import LONGEST_HISTORY
from resume_conformance.harness.sweep.summary import exit_status, summary

pytestmark = needs_seccomp
LIBRARY = """
import os, uuid, urllib.request
os.environ.setdefault("OWN", "1") and os.environ.pop("OWN")
drawn, loaded_in = uuid.uuid4().hex, os.getpid()
def post(key):
    url = os.environ["RESUME_SERVICE_URL"] + "/c"
    headers = {"Idempotency-Key": os.environ["RESUME_RUN_ID"] + key}
    urllib.request.urlopen(urllib.request.Request(url, b"{}", headers))
"""
APP = """
import os, sys, uuid, library
own = uuid.uuid4().hex
def main():
    print("warm" if library.loaded_in != os.getpid() else "cold", file=open({log!r}, "a"))
    {body}
if __name__ == "__main__":
    main()
"""


@pytest.fixture
def sweep_app(tmp_path):
    """In an environment of its own, which has one library and not this package."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path / "env"], check=True)
    site = tmp_path / sysconfig.get_path("purelib", "venv", {"base": "env"})

    def sweep(body, *more, line="env/bin/python app.py", library="", recover=""):
        (site / "library.py").write_text(LIBRARY + library)
        (tmp_path / "app.py").write_text(APP.format(log=str(tmp_path / "log"), body=body))
        words = ["--start", line, "--recover", recover or line, "--point", "post-c/after", *more]
        done = command("sweep", *words, cwd=tmp_path)
        done.starts = (tmp_path / "log").read_text().split()
        return done

    return sweep


@pytest.mark.parametrize(
    "line",
    [
        "env/bin/python app.py",
        "PYTHONPATH=. env/bin/python -u -m app",
        "sh -c 'true && ./console-script' | cat",
    ],
)
def test_one_clean_run_and_one_recovery_are_cold_and_the_rest_are_warm(sweep_app, tmp_path, line):
    script = tmp_path / "console-script"
    script.write_text(f"#!{tmp_path}/env/bin/python\nfrom app import main\nmain()")
    script.chmod(0o755)
    done = sweep_app("library.post('k')", line=line)
    assert (done.returncode, done.starts) == (0, ["cold", *["warm"] * 5, "cold"]), done.output


def test_cold_starts_can_be_forced(sweep_app):
    assert sweep_app("library.post('k')", "--cold").starts == ["cold"] * 4


@pytest.mark.parametrize("key", ["own", "library.drawn", "str(hash('a'))"])
def test_a_successor_shares_nothing_that_was_drawn_and_the_finding_is_confirmed_cold(
    sweep_app, key
):
    done = sweep_app(f"library.post({key})")
    assert (done.returncode, done.starts[-4:]) == (1, ["warm", "warm", "cold", "cold"]), done.output


@pytest.mark.parametrize(
    ("library", "body", "why"),
    [
        ("run = os.environ.get('RESUME_RUN_ID')", "", "reads RESUME_RUN_ID as it is imported"),
        ("os.getenv('MODE')", "os.environ['MODE'] = 'a'", "reads MODE as it is imported"),
        ("import threading; threading.Timer(1, int).start()", "", "starts the thread"),
        ("log = open('log.txt', 'a')", "", "opens log.txt as it is imported"),
        ("", "assert library.loaded_in == os.getpid()", "a warm run failed"),
    ],
    ids=["variable", "set-by-the-program", "thread", "file", "fails"],
)
def test_a_program_that_would_differ_goes_on_cold_and_says_why(sweep_app, library, body, why):
    done = sweep_app(f"{body or 'pass'}; library.post('k')", library=library)
    assert (done.returncode, done.starts[-2:], why in done.output) == (0, ["cold"] * 2, True)


def test_a_finding_that_only_warm_starts_show_is_no_finding(sweep_app):
    done = sweep_app("library.post('k' if library.loaded_in == os.getpid() else own)")
    assert (done.returncode, "showed only with warm starts" in done.output) == (0, True), (
        done.output
    )


def test_a_finding_that_only_a_cold_recovery_shows_is_found(sweep_app):
    body = (
        "claim = os.environ['RESUME_STATE_DIR'] + '/claim'; "
        "is_old = os.path.exists(claim) and os.stat(claim).st_mtime < library.began; "
        "open(claim, 'w'); library.post(str(is_old))"
    )
    done = sweep_app(body, library="import time; began = time.time()")
    assert (done.returncode, "showed only with a cold recovery" in done.output) == (1, True)


def test_two_pythons_of_one_command_share_no_template_with_its_successor(sweep_app, tmp_path):
    (tmp_path / "migrate.py").write_text("import library")
    app = "env/bin/python app.py"
    line = f"env/bin/python migrate.py && {app}"
    done = sweep_app("library.post(library.drawn)", line=line, recover=app)
    assert (done.returncode, "cold" in done.output) == (1, False), done.output


def test_a_library_that_uses_the_runs_folder_goes_cold_and_leaves_the_users_alone(
    sweep_app, tmp_path
):
    line = f"cd $RESUME_STATE_DIR && {tmp_path}/env/bin/python {tmp_path}/app.py"
    done = sweep_app("library.post('k')", line=line, library="open('made', 'w').close()")
    assert (done.returncode, "uses the working folder" in done.output) == (0, True), done.output
    assert not (tmp_path / "made").exists()


def test_a_variable_that_only_the_recovery_has_reaches_a_library_that_copies_them_all(sweep_app):
    done = sweep_app(
        "library.post(library.copy.get('ATTEMPT', ''))",
        recover="ATTEMPT=2 env/bin/python app.py",
        library="copy = dict(os.environ)",
    )
    assert (done.returncode, "reads ATTEMPT as it is imported" in done.output) == (1, True)


def test_a_warm_start_has_the_streams_arguments_and_status_of_its_command(sweep_app):
    body = "global f; f = open(1, 'w'); f.write(input() + sys.argv[1]); library.post('k'); exit(7)"
    line = 'test "$(echo a | env/bin/python app.py b; echo $?)" = ab7'
    done = sweep_app(body, line=line)
    assert (done.returncode, done.starts[-2]) == (0, "warm"), done.output


def test_the_fixtures_forks_share_no_hash_seed(sweep, monkeypatch):
    monkeypatch.delenv("PYTHONHASHSEED", raising=False)
    results = sweep(lambda run: call(run, "/c", str(hash(run.id))))
    assert codes(results) == {"post-c/after": ["key-changed"]}


@pytest.mark.parametrize("shares", [False, True])
def test_points_run_one_at_a_time_if_runs_share_a_file(sweep, tmp_path, capsys, shares):
    def program(run):
        ((tmp_path if shares else run.state_dir) / "mark").write_text("")
        call(run, "/c", run.id)

    assert exit_status(sweep(program)) == 0
    assert ("Points run one at a time" in capsys.readouterr().out) == shares


def test_a_loop_is_sampled_and_its_histories_are_cut_to_what_matters(sweep):
    def program(run):
        for number in range(50):
            step(
                run, str(number), lambda n=number: call(run, "/c", n != 31 and f"{run.id}{n}", n=n)
            )

    results = sweep(program)
    assert (len(results.trials), list(codes(results).values())) == (14, [["no-key"]])
    assert "43 of 49 like calls to POST /c, which were sampled" in summary(results)
    assert max(len(trial.history) for trial in results.trials) < LONGEST_HISTORY
    (trial,) = (trial for trial in results.trials if trial.findings)
    assert [trial.history[n].kind for n in trial.findings[0].events] == ["effect", "kill", "effect"]


def test_the_likeliest_point_goes_first_and_fail_fast_stops_there(tmp_path):
    code = "import os, urllib.request as r; r.urlopen(os.environ['RESUME_SERVICE_URL'], b'')"
    line = shlex.join([sys.executable, "-S", "-c", code])
    done = command(
        "sweep", "--start", line, "--recover", line, "--fail-fast", "-n", 1, cwd=tmp_path
    )
    assert [trial["scenario"] for trial in results_in(tmp_path)["trials"]] == ["post/after"]
    assert (done.returncode, "that the sweep did not reach" in done.output) == (1, True)
