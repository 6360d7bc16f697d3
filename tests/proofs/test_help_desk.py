"""examples/help-desk: an MCP tool, a worker and two replicas."""

import os
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ROOT, command
from sweep.programs import codes

from resume_conformance.reports.results_file import load_results

pytestmark = [
    pytest.mark.own_network,
    pytest.mark.skipif(
        not (find_spec("mcp") and shutil.which("curl")), reason="needs mcp and curl"
    ),
]
POINTS = ["reply/race", "mcp-refund/after", "post-v1-refunds/after"]


@pytest.mark.parametrize(
    ("bug", "more", "unsafe"),
    [
        ("", [], []),
        ("local-lock", [], POINTS[:1]),
        ("local-lock", ["--replicas", 1], []),
        ("key-per-try", [], POINTS[1:]),
    ],
)
def test_each_bug_is_found_at_its_points(tmp_path, bug, more, unsafe):
    env = {"BUG": bug, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    words = [word for point in POINTS for word in ("--point", point)]
    words += ["--config", "sweep.toml", "--out", tmp_path, *more]
    done = command("sweep", *words, cwd=ROOT / "examples/help-desk", env=env)
    results = load_results(tmp_path)
    assert (done.returncode, sorted(codes(results))) == (bool(unsafe), unsafe), done.output
    killed = {e.process for trial in results.trials for e in trial.history if e.kind == "kill"}
    assert killed == {"worker", "tools"}
