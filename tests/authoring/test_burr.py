"""examples/burr: an adapter from outside the package."""

import shutil
from importlib.util import find_spec

import pytest
from support import ROOT, command, results_in

pytestmark = pytest.mark.skipif(not find_spec("burr"), reason="apache-burr is not installed")

# The codes of each scenario's findings.
FOUND = {
    "linear/kill-during-call": set(),
    "two-questions/reply": set(),
    "approval/fork-with-answer": set(),
    "switch/kill-on-route": set(),
    "fan-out/kill-sibling": set(),
    "linear/sigint": {"effect-missing", "false-finish"},
    "loop/duplicate-reply": {"answer-strayed"},
}


def test_the_adapter_passes_and_fails_where_its_readme_says(tmp_path):
    shutil.copytree(ROOT / "examples" / "burr", tmp_path, dirs_exist_ok=True)
    done = command("run", "--target=burr", *(f"--scenario={s}" for s in FOUND), cwd=tmp_path)
    assert done.returncode == 0, done.output
    trials = results_in(tmp_path)["trials"]
    assert {t["scenario"]: {f["code"] for f in t["findings"]} for t in trials} == FOUND
    assert {verdict for t in trials for verdict in t["verdicts"].values()} == {"pass", "fail"}
