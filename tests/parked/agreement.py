"""Runs deploy.py, and states what `parked` must answer for each case of shop.py."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from resume_conformance.adapters.langgraph.cluster import find_binaries, private_cluster

pytest.importorskip("langchain")
pytest.importorskip("langgraph.checkpoint.postgres")

from parked.shop import CASES, PRIVATE

HERE = Path(__file__).parent


@contextmanager
def postgres(tcp_port=0):
    if not find_binaries():
        pytest.skip("Postgres is not installed")
    # Not under tmp_path, whose parents only the current user can enter.
    with TemporaryDirectory() as folder, private_cluster(Path(folder), tcp_port) as address:
        yield address


def stages(stores, *names, new="", parked=None, cases=()):
    done = subprocess.run(
        [sys.executable, HERE / "deploy.py", stores, *names],
        input=json.dumps(parked),
        env=os.environ | {"NEW": new, "CASES": " ".join(cases)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def deploy_all(stores):
    old = stages(stores, "park", "judge", "damage")
    return old, stages(stores, "judge", "resume", new="1", parked=old["park"])


def assert_agrees_with_a_real_resume(name, old, new):
    case, wanted = CASES[name], old["park"][name]["outcome"]
    assert wanted["end"] == "ends"
    for judged, code in ((old["judge"][name], case["old"]), (new["judge"][name], case["new"])):
        assert list(judged) == ["waiting"]
        assert {found for found, _ in judged["waiting"]} == {code} - {""}
        assert PRIVATE not in str(judged)
    assert case["old"] in ("", "unknown")
    harmed = case["harmed"] if case["new"] == "unknown" else bool(case["new"])
    assert (new["resume"][name] != wanted) == harmed
