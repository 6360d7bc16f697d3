"""The gates, on a user's own LangGraph saver."""

import pytest
from support import command, results_in

pytest.importorskip("langgraph.checkpoint.sqlite")

KILL = "linear/kill-between-steps"
SAVER = """
import os, sqlite3
from contextlib import contextmanager
from langgraph.checkpoint.sqlite import SqliteSaver

class Forgetful(SqliteSaver):
    @contextmanager
    def cursor(self, transaction=True):
        with super().cursor(transaction=False) as cursor:
            yield cursor

def make(folder):
    with open(os.environ["RUNS"], "a+") as runs:
        runs.write(f"{folder}\\n")
        runs.seek(0)
        number = len(set(runs))
    forgets = os.environ.get("FLAKY") and number % 3
    connection = sqlite3.connect(folder / "saved.sqlite", check_same_thread=False)
    return (Forgetful if forgets else SqliteSaver)(connection)
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "mine.py").write_text(SAVER)

    def run(factory, *words, **env):
        (tmp_path / "runs").write_text("")
        env |= {"PYTHONPATH": "lib", "RUNS": str(tmp_path / "runs")}
        return command("run", "--langgraph-saver", factory, *words, cwd=tmp_path, env=env)

    return run


def test_a_saver_that_loses_its_checkpoints_in_two_runs_of_three_fails_the_gate(run):
    gate = ("mine:make", "--scenario", KILL, "--baseline", "b.json")
    assert run(*gate, "--update-baseline").returncode == 0
    done = run(*gate, FLAKY="1")
    assert (done.returncode, "LV pass -> fail (in 4 of 6 tries)" in done.output) == (1, True)


def test_against_leads_with_yours_and_says_a_shared_finding_once(run, tmp_path):
    done = run(
        "mine:make", "--scenario", "approval/racing-replies-2", "--against", "langgraph/sync"
    )
    assert done.returncode == 0, done.output
    results = results_in(tmp_path)
    finding = results["trials"][0]["findings"][0]
    assert done.output.count(finding["message"]) == 1
    assert done.output.index("Yours:") < done.output.index("langgraph/custom")
    [mine] = [row for row in results["targets"] if row["id"] == "langgraph/custom"]
    assert "langgraph-checkpoint-sqlite" in mine["versions"]


@pytest.mark.parametrize(
    ("factory", "message"),
    [("mien:make", "There is no module mien"), ("mine:maker", "did you mean mine:make?")],
)
def test_a_factory_that_does_not_exist_is_wrong_usage(run, tmp_path, factory, message):
    done = run(factory)
    assert (done.returncode, message in done.output) == (2, True), done.output
    assert not (tmp_path / "resume-report" / "results.json").exists()
