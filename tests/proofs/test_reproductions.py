"""Each script in examples/reproductions still shows its behaviour, with the framework alone."""

import ast
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from support import ROOT, marks_for

from resume_conformance.harness.processes.node import find_node

SCRIPTS = sorted((ROOT / "examples" / "reproductions").glob("*.py"))
JAVASCRIPTS = sorted((ROOT / "examples" / "reproductions").glob("*.mjs"))
# Many show a race, which one run can miss. A framework that has been fixed fails every try.
TRIES = 3


def imported_packages(script):
    nodes = list(ast.walk(ast.parse(script.read_text())))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    return {name.partition(".")[0] for name in names}


@pytest.mark.parametrize(
    "script", [pytest.param(s, id=s.stem, marks=marks_for(s.stem)) for s in SCRIPTS]
)
def test_the_framework_alone_shows_it(script, tmp_path):
    packages = imported_packages(script)
    # One script borrows our helper that starts a Postgres cluster, and none uses more of ours.
    ours = re.findall(r"(?m)^(?:from|import) (resume_conformance\S*)", script.read_text())
    assert set(ours) <= {"resume_conformance.adapters.langgraph.cluster"}
    if absent := [name for name in packages if not find_spec(name)]:
        pytest.skip(f"{absent[0]} is not installed")
    assert_shown([sys.executable, script], tmp_path)


@pytest.mark.parametrize("script", JAVASCRIPTS, ids=lambda script: script.stem)
def test_the_javascript_framework_alone_shows_it(script, tmp_path):
    assert not re.search(r'from "[#.]', script.read_text())
    if lack := find_node().lack or (not (ROOT / "node_modules").exists() and "needs npm install"):
        pytest.skip(lack)
    assert_shown([find_node().program, script], tmp_path)


def assert_shown(command, folder):
    for _ in range(TRIES):
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
        if done.returncode == 0:
            break
    assert done.returncode == 0, done.stdout + done.stderr
