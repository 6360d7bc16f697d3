"""examples/refund-service, at a few points. benchmarks/sweep_refund_service.py sweeps it whole."""

import shutil
import tomllib
from importlib import import_module
from importlib.util import find_spec

import pytest
from support import ROOT
from sweep.programs import codes

from resume_conformance.adapters.langgraph.cluster import find_binaries
from resume_conformance.harness.sweep.summary import exit_status, summary
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop

EXAMPLE = ROOT / "examples" / "refund-service"
CONFIG = (EXAMPLE / "sweep.toml").read_text()
MODULES = ("fastapi", "langchain", "langchain_openai", "psycopg", "slack_sdk", "stripe", "uvicorn")


@pytest.fixture
def sweep_form(crash_sweep, monkeypatch):
    if not all(map(find_spec, MODULES)):
        pytest.skip(f"needs {MODULES}")
    if not (find_binaries() and shutil.which("curl") and kernel_can_stop()):
        pytest.skip("needs PostgreSQL's server, curl, and seccomp's notifications")
    monkeypatch.chdir(EXAMPLE)

    def sweep(form, points):
        serve = import_module("sweep.refund_server").serve
        monkeypatch.setenv("REFUND_FORM", form)
        return crash_sweep(serve=serve, config="sweep.toml", point=points, check=False)

    return sweep


def test_the_config_is_short_and_stands_in_the_tutorial():
    assert len(CONFIG.splitlines()) <= 40
    assert tomllib.loads(CONFIG)["thorough"] is True
    assert CONFIG in (ROOT / "docs/sweep.md").read_text()


@pytest.mark.parametrize(
    ("form", "points"),
    [
        ("keys", ["post-v1-refunds/lost-response", "write-11/after", "reply/race", "reply/parked"]),
        ("look-up", ["post-v1-refunds/after", "post-api-chat-postmessage/before"]),
        ("outbox", ["post-v1-refunds/after", "smtp/after"]),
    ],
)
def test_a_correct_form_is_safe(sweep_form, form, points):
    results = sweep_form(form, points)
    assert (exit_status(results), len(results.trials)) == (0, len(points)), summary(results)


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
