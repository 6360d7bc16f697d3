"""`run` and `pytest --resume-conformance`, as their users meet them."""

import json
import os
import pty
import shlex
import subprocess
import sys
from contextlib import suppress
from xml.etree import ElementTree

import msgspec
import pytest
from support import COMMAND, command, pytest_run, results_in, verdicts_in

from resume_conformance.harness.checkers.judge import judge
from resume_conformance.reports.history import Event

KILL = "linear/kill-between-steps"
REPLAY = ("--target", "control/prefix-replay", "--scenario", KILL)


def test_a_survey_tells_each_violation_and_its_command_reruns_it(tmp_path):
    done = command("run", *REPLAY, cwd=tmp_path)
    assert done.returncode == 0
    assert "1 xfailed" in done.output
    assert "after a crash on entering notify, charge ran again with a new key" in done.output
    assert max(map(len, done.stdout.splitlines())) <= 100
    (trial,) = results_in(tmp_path)["trials"]
    assert trial["entries"] == {"prepare": 2, "charge": 2, "notify": 2}
    assert trial["effects"] == {"charge": 2, "notify": 1}
    assert "prefix-replay" in (tmp_path / "resume-report" / "matrix.md").read_text()
    assert command(*shlex.split(trial["rerun"])[1:], "--strict", cwd=tmp_path).returncode == 1


def test_an_in_doubt_call_is_requested_twice_and_applied_once(tmp_path):
    command("run", "--target", "reference", "--scenario", "linear/kill-during-call", cwd=tmp_path)
    (trial,) = results_in(tmp_path)["trials"]
    assert trial["requests"] == {"charge": 2, "notify": 1}
    assert trial["effects"] == {"charge": 1, "notify": 1}
    assert trial["delivery"] == "at least once"
    judged = judge(msgspec.convert(trial["history"], list[Event]))
    assert {name: j.verdict for name, j in judged.items()} == trial["verdicts"]


def test_pytest_options_and_node_ids(tmp_path):
    (tmp_path / "test_other.py").write_text("def test_other(): assert False")
    node = f"resume-conformance::control/prefix-replay::{KILL}"
    done = pytest_run("--resume-conformance", node, "--junitxml=j.xml", cwd=tmp_path)
    assert done.returncode == 0
    assert list(verdicts_in(tmp_path)) == [("control/prefix-replay", KILL)]
    assert [c.get("name") for c in ElementTree.parse(tmp_path / "j.xml").iter("testcase")] == [KILL]

    strict = ["--resume-conformance", "--resume-target=control/prefix-replay", "--resume-strict"]
    done = pytest_run(*strict, "-x", "-k", "kill-between or kill-after-call", cwd=tmp_path)
    assert done.returncode == 1
    assert "Traceback" not in done.output
    assert list(verdicts_in(tmp_path)) == [("control/prefix-replay", "linear/kill-after-call")]
    assert results_in(tmp_path)["complete"] is False


def test_fork_spawn_xdist_and_gateways_agree(tmp_path):
    chosen = ["--target", "reference", "--target", "control/double-consume"]
    chosen += ["--scenario", KILL, "--scenario", "approval/racing-replies-2"]
    gateways = [f"--tx=popen//chdir={tmp_path / name}" for name in ("one", "two")]
    seen = []
    for way in ([], ["--isolation", "spawn"], ["-n", "2"], ["--", "--dist=load", *gateways]):
        assert command("run", *chosen, *way, cwd=tmp_path).returncode == 0
        seen.append(list(verdicts_in(tmp_path).items()))
    assert len(seen[0]) == 4
    assert seen[0][3][1]["CO"] == "fail"
    assert seen == [seen[0]] * 4


@pytest.mark.parametrize(("more", "verdict"), [([], "pass"), (["--thorough"], "fail")])
def test_thorough_recovers_the_copies_under_different_hash_seeds(unruly, more, verdict):
    words = ["--target", "unruly/seedbound", "--scenario", "linear/cloned-recovery", *more]
    command("run", *words, cwd=unruly, env={"PYTHONHASHSEED": "0"})
    assert results_in(unruly)["trials"][0]["verdicts"]["RD"] == verdict


def test_without_its_flag_the_plugin_loads_next_to_nothing(tmp_path):
    (tmp_path / "test_modules.py").write_text(
        "import sys\n"
        "def test_modules():\n"
        "    tops = {name.partition('.')[0] for name in sys.modules}\n"
        "    assert not tops & {'rich', 'hypothesis', 'langgraph', 'crewai', 'aiohttp'}\n"
        "    assert 'resume_conformance.harness.plugin.entry' in sys.modules\n"
    )
    alone = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    assert "1 passed" in pytest_run("-p", "resume_conformance", cwd=tmp_path, env=alone).output
    assert not (tmp_path / "resume-report").exists()


def test_listing_imports_no_framework(tmp_path):
    words = [sys.executable, "-X", "importtime", *COMMAND[1:], "list"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pluggy" in imported
    assert not imported & {"langgraph", "crewai", "workflows", "pydantic", "dbos", "temporalio"}
    assert "approval/fork" in done.stdout
    assert "did not load" not in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "--target", "langraph/sync"], "Did you mean langgraph/sync?"),
        (["run", "--scenario", "kill-twice"], "Did you mean linear/kill-twice?"),
        (["run", "--isolation", "spwan"], "Did you mean spawn?"),
        (["run", "--repeat", "0"], "--repeat must be more than 0"),
        (["run", "--targt", "x"], "Did you mean --target?"),
        (["run", "--target", "absent"], "pip install 'no-such-framework>=2'"),
        (["run", "--strict", "--against", "reference"], "two gates"),
        (["run", "--update-baseline"], "Add --baseline FILE"),
        (["run", "--target", "reference", "-k", "nothing"], "No trial matches"),
        (["rnu"], "Did you mean run?"),
    ],
)
def test_wrong_usage_exits_2_with_the_fix(unruly, words, message):
    done = command(*words, cwd=unruly)
    assert (done.returncode, message in done.output) == (2, True), done.output
    assert "Traceback" not in done.output


def test_the_gate(unruly):
    gate = ["run", "--target", "unruly/regresses", "--scenario", KILL, "--baseline", "b.json"]
    assert command(*gate, "--update-baseline", cwd=unruly).returncode == 0
    assert command(*gate, cwd=unruly).returncode == 0
    worse = command(*gate, "-n", "2", cwd=unruly, env={"REGRESS": "1"})
    assert (worse.returncode, "PC pass -> fail" in worse.output) == (1, True)
    assert results_in(unruly)["trials"][0]["failed_tries"] == 4, "it is run again first"

    baseline = unruly / "b.json"
    whole = baseline.read_text()
    baseline.write_text(whole.replace("unruly/regresses", "unruly/failsonce"))
    flaky = [word.replace("regresses", "failsonce") for word in gate]
    assert command(*flaky, cwd=unruly, env={"FAILED_ONCE": str(unruly / "once")}).returncode == 0
    (trial,) = results_in(unruly)["trials"]
    assert (trial["verdicts"]["LV"], trial["intermittent"], trial["tries"]) == ("fail", True, 8)

    baseline.write_text(whole.replace("unruly/regresses", "unruly/gone"))
    vanished = command(*gate, "--target", "unruly/[gr][oe][ng]*", cwd=unruly)
    assert (vanished.returncode, "vanished" in vanished.output) == (1, True)

    baseline.write_text(whole[:40])
    damaged = command(*gate, cwd=unruly)
    assert (damaged.returncode, "b.json" in damaged.output) == (2, True)


def test_verbose_shows_the_history_and_keep_keeps_the_store(unruly):
    done = command(
        "run", "--target", "unruly/slips", "--scenario", KILL, "-v", "--keep", "kept", cwd=unruly
    )
    assert "SIGKILL on entering notify" in done.output
    assert "recover | Traceback" in done.output
    assert len(list(unruly.glob("kept/*kill-between-steps*/store/engine.db"))) == 1


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    words = [*COMMAND, "run", "--target", "reference", "--scenario", "linear/kill-*-call"]
    env = os.environ | {"TERM": "xterm", "COLUMNS": "120"}
    with subprocess.Popen(words, cwd=tmp_path, stdout=theirs, env=env):
        os.close(theirs)
        shown = b""
        with suppress(OSError):
            while data := os.read(ours, 4096):
                shown += data
    os.close(ours)
    assert b"2/3" in shown
    assert b"3 passed" in shown


def test_pyproject_options_apply_and_the_command_line_wins(tmp_path):
    config = '[tool.resume-conformance]\ntarget = "control/refuses"\nstrict = true\nout = "there"\n'
    config += f"scenario = {json.dumps([KILL])}\n"
    (tmp_path / "pyproject.toml").write_bytes(config.replace("\n", "\r\n").encode("utf-8-sig"))
    assert command("run", cwd=tmp_path).returncode == 1
    assert command("run", "--target", "REFERENCE", cwd=tmp_path).returncode == 0
    assert "reference/sqlite" in (tmp_path / "there" / "matrix.md").read_text()


@pytest.mark.parametrize(
    ("selection", "missed"),
    [
        (["-k", "gone and EO"], 1),
        (["-k", "reference and kill-between or gone", "-n", "2"], 2),
        (["-k", "reference and kill-between"], 0),
    ],
)
def test_k_selects_vanished_trials_as_it_does_any(tmp_path, selection, missed):
    entries = {KILL: {"EO": "pass"}, "approval/fork": {"FD": "pass"}}
    baseline = {"format": 1, "targets": {"gone/one": {"trials": entries}}}
    (tmp_path / "b.json").write_text(json.dumps(baseline))
    done = command("run", "--baseline", "b.json", *selection, cwd=tmp_path)
    assert done.returncode == bool(missed), done.output
    assert (f"vanished, with {missed} trial" in done.output) == bool(missed)
