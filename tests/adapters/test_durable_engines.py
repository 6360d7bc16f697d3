"""DBOS and Temporal would pass most scenarios even if their write hooks never fired."""

import json
import shutil
import socket
from importlib.util import find_spec

import pytest
from support import command, results_in

from resume_conformance.adapters.api import AdapterMistake
from resume_conformance.adapters.temporal.server import dev_server
from resume_conformance.adapters.temporal.targets import resume_conformance_targets

needs_dbos = pytest.mark.skipif(not find_spec("dbos"), reason="DBOS is not installed")
needs_temporal = pytest.mark.skipif(
    not (find_spec("temporalio") and shutil.which("temporal")),
    reason="needs temporalio, and the temporal program on the PATH",
)


@pytest.mark.parametrize(
    "target",
    [
        pytest.param("dbos/sqlite", marks=needs_dbos),
        pytest.param("temporal/dev-server", marks=needs_temporal),
    ],
)
def test_each_step_is_saved_by_one_write(target, tmp_path):
    done = command("run", "--target", target, "--scenario", "linear/clean", cwd=tmp_path)
    assert done.returncode == 0, done.output
    (trial,) = results_in(tmp_path)["trials"]
    kinds = [e["kind"] for e in trial["history"] if e["kind"] in ("enter", "return", "write")]
    first = kinds.index("return")
    assert kinds[first : first + 8] == [*["return", "write", "enter"] * 2, "return", "write"]


@needs_dbos
def test_a_late_reply_reaches_an_executor_whose_writes_are_watched(tmp_path):
    blocks = [{"name": "draft"}, {"name": "ask", "asks": ["approve"]}, {"name": "send"}]
    scenario = {
        "format": 1,
        "id": "found/late-reply",
        "summary": "A late reply after a kill at a write.",
        "workflow": {"blocks": [{"type": "step", **block} for block in blocks]},
        "faults": [
            {"kind": "late-reply", "at": "approve"},
            {"kind": "kill-before-write", "count": 1},
        ],
        "judges": ["CO"],
    }
    (tmp_path / "late.json").write_text(json.dumps(scenario))
    done = command("replay", "late.json", "--target", "dbos/sqlite", cwd=tmp_path)
    assert done.returncode == 0, done.output
    assert results_in(tmp_path)["trials"][0]["verdicts"] == {"CO": "pass", "LV": "pass"}


@needs_temporal
def test_the_server_is_on_loopback_and_stops(tmp_path):
    with dev_server(tmp_path) as address:
        host, port = address.split(":")
        assert host == "127.0.0.1"
        socket.create_connection((host, port)).close()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((host, port))


def test_a_missing_program_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    target, *_ = resume_conformance_targets()
    assert "temporalio-cli" in target.missing


def test_a_server_that_does_not_start_is_quoted(tmp_path, monkeypatch):
    program = tmp_path / "temporal"
    program.write_text("#!/bin/sh\necho 'unknown flag'\nexit 1\n")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(AdapterMistake, match="did not start: unknown flag"), dev_server(tmp_path):
        pass
