"""Pieces of small programs, and what the tests read from a sweep of one."""

import json
import socket
import uuid
from http.client import HTTPConnection

import pytest

from resume_conformance.harness.worker.program.syscalls import kernel_can_stop

needs_seccomp = pytest.mark.skipif(not kernel_can_stop(), reason="needs seccomp's notifications")


def request(run, path, key=None, method="POST", headers=(), **body):
    connection = HTTPConnection(run.url.removeprefix("http://"))
    headers = dict(headers) | ({"Idempotency-Key": key} if key else {})
    connection.request(method, path, json.dumps(body), headers)
    response = connection.getresponse()
    if response.status >= 400:
        raise OSError(f"HTTP {response.status}")
    return json.load(response)


def call(*arguments, **options):
    return request(*arguments, **options).get("id")


def step(run, name, work):
    """Do the work unless its result has been saved."""
    saved = run.state_dir / name
    if not saved.exists():
        draft = run.state_dir / uuid.uuid4().hex
        draft.write_text(str(work()))
        draft.rename(saved)
    return saved.read_text()


def free_port():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        return unused.getsockname()[1]


def codes(results):
    return {t.scenario: [f.code for f in t.findings] for t in results.trials if t.findings}


def messages(results):
    return [finding.message for trial in results.trials for finding in trial.findings]


def notes(results):
    return {note for trial in results.trials for note in trial.notes}


def draft(run):
    step(run, "draft", lambda: call(run, "/drafts", run.id))


def go_on(run):
    draft(run)
    if (run.state_dir / "approved").exists():
        step(run, "sent", lambda: call(run, "/send", run.id))


def approve(run):
    (run.state_dir / "approved").touch()
    go_on(run)


def kinds(results):
    return {code for found in codes(results).values() for code in found}
