"""Each script in examples/reproductions still shows its behaviour, with the framework alone."""

import ast
import re
import subprocess
import sys
from importlib.util import find_spec

import pytest
from support import ROOT, marks_for

SCRIPTS = sorted((ROOT / "examples" / "reproductions").glob("*.py"))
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
    for _ in range(TRIES):
        done = subprocess.run(
            [sys.executable, script], cwd=tmp_path, capture_output=True, text=True, timeout=300
        )
        if done.returncode == 0:
            break
    assert done.returncode == 0, done.stdout + done.stderr
