"""`--langgraph-saver`: the example savers, the tutorial, and factories that are wrong."""

import re
import shlex
import shutil
import socket
import subprocess
import sys

import pytest
from support import ROOT, command, results_in, verdicts_in

from resume_conformance.adapters.api import AdapterMistake
from resume_conformance.adapters.langgraph.factory import load_factory
from resume_conformance.adapters.langgraph.targets import custom_targets

pytest.importorskip("langgraph.checkpoint.sqlite")

KILL = "linear/kill-between-steps"
COPY = "linear/cloned-recovery"
ERASE = "linear/missing-store"
DAMAGE = "linear/damaged-checkpoint"
AGAINST = ("--against", "langgraph/sync")


@pytest.fixture
def savers(tmp_path):
    return shutil.copytree(ROOT / "examples" / "savers", tmp_path / "savers")


def run(folder, factory, scenarios, *more, env=None):
    chosen = [f"--scenario={scenario}" for scenario in scenarios]
    return command("run", "--langgraph-saver", factory, *chosen, *more, cwd=folder, env=env)


def outcomes(folder):
    """The distinct verdicts of each of the custom target's trials."""
    trials = verdicts_in(folder).items()
    return {s: set(v.values()) for (target, s), v in trials if target == "langgraph/custom"}


@pytest.mark.parametrize("factory", ["stock:sqlite", "stock:async_sqlite"])
def test_stock_savers_are_no_worse_than_langgraph(savers, factory):
    race = "approval/racing-threads-64"
    done = run(savers, factory, [KILL, "nested/kill-after-reply", race], *AGAINST)
    assert done.returncode == 0, done.output
    assert outcomes(savers) == {
        KILL: {"pass"},
        "nested/kill-after-reply": {"pass"},
        race: {"fail", "pass"},
    }
    assert re.search(f"Yours: nothing Shared with langgraph/sync: .*{race}", done.output)


@pytest.mark.parametrize(
    ("factory", "sentence", "pointer"),
    [
        ("faulty:no_commit", "the run could not go on", "lost writes that it had acknowledged"),
        ("faulty:late_writes", "the run could not go on", "commit or flush before it returns"),
        ("faulty:stale_read", "charge ran again", "an older state than was saved"),
    ],
)
def test_a_planted_fault_is_pointed_at(savers, factory, sentence, pointer):
    done = run(savers, factory, [KILL], *AGAINST)
    assert done.returncode == 1, done.output
    yours = done.output.partition("Yours:")[2].partition("Shared with")[0]
    assert sentence in yours
    assert pointer in yours


def test_the_default_durability_is_compared_with_the_stock_saver_under_it(savers):
    """It doubles this charge with any saver, and langgraph/sync does not."""
    lagging = "linear/lagging-store"
    done = run(savers, "stock:sqlite", [lagging], *AGAINST)
    assert done.returncode == 0, done.output
    assert {target: v["EO"] for (target, _), v in verdicts_in(savers).items()} == {
        "langgraph/custom": "pass",
        "langgraph/custom-async": "fail",
        "langgraph/sync": "pass",
        "langgraph/async": "fail",
    }


def test_a_third_party_saver_on_files(savers):
    pytest.importorskip("langgraph_checkpoint_lmdb")
    done = run(savers, "on_lmdb:make", [KILL, COPY, ERASE, DAMAGE])
    assert done.returncode == 0, done.output
    passes = {scenario: {"pass"} for scenario in (KILL, COPY, ERASE)}
    assert outcomes(savers) == passes | {DAMAGE: {"unsupported"}}


@pytest.fixture(scope="module")
def redis_env(tmp_path_factory):
    pytest.importorskip("langgraph_checkpoint_plainredis")
    if not shutil.which("redis-server"):
        pytest.skip("redis-server is not installed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    words = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", ""]
    folder = tmp_path_factory.mktemp("redis")
    with subprocess.Popen(words, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert any("Ready to accept" in line for line in server.stdout)
            yield {"REDIS_URL": f"redis://127.0.0.1:{port}/0"}
        finally:
            server.kill()


def test_a_saver_on_redis_with_its_store_functions(savers, redis_env):
    scenarios = [KILL, COPY, ERASE, DAMAGE, "approval/fork"]
    done = run(savers, "on_redis:make", scenarios, env=redis_env)
    assert done.returncode == 0, done.output
    assert outcomes(savers) == {scenario: {"pass"} for scenario in scenarios}


def test_an_async_only_saver_on_redis_is_told_what_to_supply(savers, redis_env):
    done = run(savers, "on_redis:make_async", [KILL, COPY, ERASE, DAMAGE], env=redis_env)
    assert done.returncode == 0, done.output
    assert outcomes(savers)[KILL] == {"pass"}
    reasons = {t["scenario"]: t["reasons"].get("LV") for t in results_in(savers)["trials"]}
    assert "make_async.restore_store to a function of (run, saved)" in reasons[COPY]
    assert "make_async.erase_store to a function of (run)" in reasons[ERASE]
    assert "make_async.damage_store to a function of (run, damage)" in reasons[DAMAGE]


def test_the_tutorial_works_as_written(tmp_path):
    page = (ROOT / "docs" / "checkpointers.md").read_text()
    for code, name in re.findall(r"```python\n(# (\w+\.py)\n.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(code)
    (quoted,) = re.findall(r"```text\n(.*?)\n```", page, re.DOTALL)
    ends = []
    for line in re.findall(r"```sh\nresume-conformance (.*?)\n```", page):
        quick = [] if "--scenario" in line else ["--scenario", KILL]
        done = command(*shlex.split(line), *quick, cwd=tmp_path)
        (verdicts,) = outcomes(tmp_path).values()
        ends.append((done.returncode, verdicts == {"pass"}, quoted in done.output))
    fine, faulty = (0, True, False), (1, False, True)
    assert ends == [fine, faulty, fine, fine]


@pytest.mark.parametrize(
    "text", ["", "mine", "mine:", ":make", "mine.py:make", "a/b:make", "a:b:c"]
)
def test_text_that_is_not_a_factory(text):
    with pytest.raises(AdapterMistake, match="is not MODULE:FACTORY"):
        custom_targets(text, [])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (None, "There is no module mine. Fix: run from the folder"),
        ("import absent_driver", "Importing mine raised ModuleNotFoundError: .*absent_driver"),
        ("def make(:", "Importing mine raised SyntaxError"),
        ("raise SystemExit(1)", "Importing mine raised SystemExit"),
        ("def maker(folder): ...", "has no 'make'. Fix: did you mean mine:maker?"),
        ("make = 3", r"mine:make cannot be called with \(folder\)"),
        ("def make(): ...", r"mine:make cannot be called with \(folder\)"),
        ("make = lambda f: f\nmake.erase_store = lambda: 0", r"erase_store cannot .* \(run\)"),
        ("make = lambda f: f\nmake.copy_store = lambda run, to: 0", "only one of copy_store and"),
    ],
)
def test_a_factory_that_cannot_be_loaded(tmp_path, monkeypatch, request, source, message):
    if source is not None:
        (tmp_path / "mine.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    request.addfinalizer(lambda: sys.modules.pop("mine", None))
    with pytest.raises(AdapterMistake, match=message):
        load_factory("mine:make")


def test_a_wrong_factory_is_an_error_without_a_traceback(tmp_path):
    (tmp_path / "mine.py").write_text("import absent_driver")
    done = run(tmp_path, "mine:make", [KILL, COPY])
    assert done.returncode == 3
    assert "Importing mine raised ModuleNotFoundError" in done.output
    assert "Traceback" not in done.output
    assert outcomes(tmp_path) == {KILL: {"error"}, COPY: {"error"}}
