"""The CrewAI adapters' own logic. CrewAI is slow to import, so one process checks all of it."""

import json
import sqlite3
import subprocess
import sys
from importlib.util import find_spec

import pytest

from resume_conformance.adapters.crewai.targets import resume_conformance_targets

PROBE = """
import contextlib, json, os, sqlite3, sys, threading
from pathlib import Path
from types import SimpleNamespace

network = []

def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        network.append(event)
        raise OSError("this test has no network")

sys.addaudithook(refuse_network)

from resume_conformance.adapters.api import Unsupported
from resume_conformance.adapters.crewai import checkpointed_flow, crew, stores
from resume_conformance.scenarios.graph.workflow import Step, Workflow

seen = {"threads": threading.active_count(), "entered": []}
imported = set(sys.modules)

def step(step, state):
    seen["entered"].append(step.name)
    return {step.name: sorted(state)}

run = SimpleNamespace(
    store=Path("store").resolve(),
    fields={},
    slow_store=False,
    steps=lambda: Workflow((Step("draft"), Step("review", asks=("approve",)), Step("send"))).steps,
    step=step,
    prompt=lambda question, state: f"{question}|0|draft",
    answered=lambda question, answer: {question: answer},
    writing=lambda label: contextlib.nullcontext(),
)
adapter = crew.CheckpointedCrew()
adapter.open(run)
[asked] = adapter.start(run).questions
crew.crewai_event_bus.flush()
asked = type(asked)(asked.prompt, adapter.checkpoints.newest())
seen["state"] = adapter.reply(run, asked, "yes").state
restored = crew.Crew.from_checkpoint(stores.restoring(asked.address))
agents = [*restored.agents, *(task.agent for task in restored.tasks)]
seen["models"] = sorted({type(agent.llm).__name__ for agent in agents})
seen["network"] = network
seen["late_imports"] = sorted(name for name in set(sys.modules) - imported if "crewai" in name)

files = stores.JsonCheckpoints(Path("tied"))
(files.location / "main").mkdir(parents=True)
for name, time in [("b", 2), ("c", 2), ("a", 2), ("z", 1)]:
    (path := files.location / "main" / f"{name}.json").touch()
    os.utime(path, (time, time))
seen["newest"] = Path(files.newest()).name

sqlite3.sqlite_version_info, sqlite3.sqlite_version = (3, 44, 2), "3.44.2"
try:
    checkpointed_flow.SqliteCheckpointedFlow()
except Unsupported as refusal:
    seen["old_sqlite"] = str(refusal)
Path("seen.json").write_text(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def seen(tmp_path_factory):
    if not find_spec("crewai"):
        pytest.skip("crewai is not installed")
    folder = tmp_path_factory.mktemp("crewai")
    env = {"HOME": str(folder), "CREWAI_DISABLE_TELEMETRY": "true", "OTEL_SDK_DISABLED": "true"}
    env |= {"CREWAI_TRACING_ENABLED": "false", "CREWAI_DISABLE_VERSION_CHECK": "true"}
    done = subprocess.run(
        [sys.executable, "-c", PROBE], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return json.loads((folder / "seen.json").read_text())


def test_a_restored_crew_keeps_its_script_and_reaches_no_model(seen):
    assert seen["models"] == ["ScriptedLLM"]
    assert seen["network"] == []


def test_the_script_hands_each_task_the_earlier_fields_and_the_answer(seen):
    assert seen["entered"] == ["draft", "review", "review", "send"]
    assert seen["state"]["approve"] == "yes"
    assert seen["state"]["send"] == ["approve", "draft", "review"]


def test_the_template_starts_no_thread_and_leaves_a_crew_nothing_to_import(seen):
    assert seen["threads"] == 1
    assert seen["late_imports"] == []


def test_the_newest_checkpoint_goes_by_time_and_then_by_name(seen):
    assert seen["newest"] == "c.json"


def test_a_worker_refuses_an_old_sqlite(seen):
    assert "3.44.2" in seen["old_sqlite"]
    assert "LD_LIBRARY_PATH" in seen["old_sqlite"]


@pytest.mark.parametrize(
    ("version", "lacking"), [((3, 44, 2), ["crewai/checkpoint-sqlite"]), ((3, 45, 0), [])]
)
def test_only_the_sqlite_profile_lists_an_old_sqlite_as_missing(monkeypatch, version, lacking):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    assert [target.id for target in resume_conformance_targets() if target.missing] == lacking
