"""A scripted model behind HTTP, a PostgreSQL server, and a ledger that outlives a kill."""

import json
import os
import socket
import tempfile
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from proofs.recipes.helpers import Ledger

from resume_conformance.adapters.langgraph.cluster import find_binaries, private_cluster
from resume_conformance.harness.mock import model as wire

os.environ |= {
    "CREWAI_DISABLE_TELEMETRY": "true",
    "CREWAI_TRACING_ENABLED": "false",
    "OTEL_SDK_DISABLED": "true",
}


class Model(BaseHTTPRequestHandler):
    """Says what `server.script` has for this turn, with fresh ids, and then "DONE"."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        asked = wire.read(wire.api_of(self.path), body)
        self.server.requests.append(body)
        script = self.server.script
        reply = (
            script(asked) if callable(script) else [*script[asked.turns :], wire.Reply("DONE")][0]
        )
        calls = tuple(replace(call, id=wire.new_call_id(asked.api)) for call in reply.calls)
        reply = replace(reply, calls=calls)
        self.send_response(200)
        self.send_header(
            "content-type", "text/event-stream" if asked.stream else "application/json"
        )
        self.end_headers()
        if not asked.stream:
            self.wfile.write(json.dumps(wire.document(asked, reply)).encode())
            return
        for event in wire.events(asked, reply):
            self.wfile.write(
                f"data: {event if isinstance(event, str) else json.dumps(event)}\n\n".encode()
            )

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.script, server.requests = [], []
        server.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CREWAI_STORAGE_DIR", str(tmp_path))


@pytest.fixture
def ledger(tmp_path):
    return Ledger(tmp_path / "ledger")


@pytest.fixture(scope="session")
def postgres_port():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return free.getsockname()[1]


@pytest.fixture(scope="session")
def cluster(postgres_port):
    pytest.importorskip("langgraph.checkpoint.postgres")
    if not find_binaries():
        pytest.skip("needs PostgreSQL's server")
    with (
        tempfile.TemporaryDirectory() as folder,
        private_cluster(Path(folder), postgres_port) as dsn,
    ):
        yield dsn


@pytest.fixture
def postgres(cluster):
    """The address of a database with LangGraph's tables, and no thread."""
    from langgraph.checkpoint.postgres import PostgresSaver

    with PostgresSaver.from_conn_string(cluster) as saver:
        saver.setup()
        saver.conn.execute("TRUNCATE checkpoints, checkpoint_blobs, checkpoint_writes")
    return cluster
