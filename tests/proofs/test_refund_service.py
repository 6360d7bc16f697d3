"""examples/refund-service, at a few points. benchmarks/sweep_refund_service.py sweeps it whole."""

import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import ROOT, command
from sweep.programs import codes, free_port

from resume_conformance.adapters.langgraph.cluster import find_binaries
from resume_conformance.harness.sweep.summary import exit_status, summary
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.results_file import load_results

EXAMPLE = ROOT / "examples" / "refund-service"
MODULES = ("fastapi", "langchain", "langchain_openai", "psycopg", "slack_sdk", "stripe", "uvicorn")
pytestmark = pytest.mark.own_network


@pytest.fixture(scope="module")
def store():
    if not all(map(find_spec, MODULES)):
        pytest.skip(f"needs {MODULES}")
    if not (find_binaries() and shutil.which("curl") and kernel_can_stop()):
        pytest.skip("needs PostgreSQL's server, curl, and seccomp's notifications")
    env = os.environ | {"RESUME_STORE_PORT": str(port := free_port())}
    subprocess.run(["sh", "db.sh", "up"], cwd=EXAMPLE, env=env, check=True)
    yield f"127.0.0.1:{port}"
    subprocess.run(["sh", "db.sh", "down"], cwd=EXAMPLE, env=env, check=True)


@pytest.fixture
def sweep_form(store, tmp_path):
    def sweep(form, points):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        words = ["--config", "sweep.toml", "--store", store, "--out", tmp_path]
        words += [word for point in points for word in ("--point", point)]
        done = command("sweep", *words, cwd=EXAMPLE, env={"REFUND_FORM": form, "PATH": path})
        assert "one at a time" not in done.output and "cold" not in done.output
        return load_results(tmp_path)

    return sweep


@pytest.mark.parametrize(
    ("form", "points"),
    [
        (
            "keys",
            ["post-v1-refunds/lost-response", "write-11/after", "write-11/store-down", "reply/*"],
        ),
        ("look-up", ["post-v1-refunds/after", "post-api-chat-postmessage/before"]),
        ("outbox", ["post-v1-refunds/after", "smtp/after"]),
    ],
)
def test_a_correct_form_is_safe(sweep_form, form, points):
    results = sweep_form(form, points)
    assert exit_status(results) == 0, summary(results)


@pytest.mark.parametrize(
    ("form", "point", "code"),
    [
        ("ledger-twice", "write-11/after", "verify-failed"),
        ("mail-twice", "post-api-chat-postmessage/before", "no-key"),
        ("new-key-on-retry", "post-v1-refunds/lost-response", "key-changed"),
        ("key-from-tool-call", "post-v1-refunds/after", "key-changed"),
        ("double-click", "reply/race", "consumed-twice"),
        ("approval-in-memory", "reply/parked", "pause-lost"),
    ],
)
def test_a_bug_is_found_at_its_point(sweep_form, form, point, code):
    results = sweep_form(form, [point])
    assert code in codes(results).get(point, []), summary(results)
