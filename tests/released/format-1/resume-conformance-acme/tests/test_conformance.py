"""A quick check that the adapter is found and works. CI runs every scenario besides."""

import json
import subprocess
import sys

# REPLACE with the verdicts that your framework earns.
EXPECTED = {
    "linear/clean": {"EO": "pass", "LV": "pass"},
    "linear/kill-during-call": {"PC": "pass", "EO": "pass", "LV": "pass"},
    "approval/reply": {"PC": "pass", "EO": "pass", "CO": "pass", "LV": "pass"},
}


def test_verdicts(tmp_path):
    command = [sys.executable, "-m", "pytest", "--resume-conformance", "--resume-out=report"]
    command += ["--resume-target=acme/default"]
    command += [f"--resume-scenario={scenario}" for scenario in EXPECTED]
    subprocess.run(command, cwd=tmp_path, check=True)
    trials = json.loads((tmp_path / "report" / "results.json").read_bytes())["trials"]
    assert {trial["scenario"]: trial["verdicts"] for trial in trials} == EXPECTED
