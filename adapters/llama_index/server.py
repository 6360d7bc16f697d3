"""Drives `WorkflowServer`: one process serves the run, and replies come from HTTP clients."""

import asyncio
import socket
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import UTC, datetime
from pathlib import Path
from time import monotonic

import anyio._backends._asyncio  # noqa: F401 (loaded lazily, which each worker would pay for)
import httpcore  # noqa: F401 (the same)
import httpx
import uvicorn
import uvicorn.lifespan.on
import uvicorn.protocols.http.auto
from llama_agents.client import WorkflowClient  # type: ignore[import-untyped]
from llama_agents.server import AbstractWorkflowStore, HandlerQuery, WorkflowServer
from workflows.events import Event

from resume_conformance import Adapter, Asked, Damage, Failed, Finished, Outcome, Parked, Run
from resume_conformance.adapters.llama_index.events import AnswerTaken, Question
from resume_conformance.adapters.llama_index.server_store import WatchedStore, damage_newest
from resume_conformance.adapters.llama_index.server_stream import StreamView
from resume_conformance.adapters.llama_index.steps import SHAPES, Steps, missing_shapes

_WORKFLOW = "workflow"
_NO_FORK = "the server gives no access to a run's earlier points"


class ServerAdapter(Adapter):
    supports = (*SHAPES, "concurrent-replies", "write-faults", "named-start")
    lacks = missing_shapes("wait") | {
        "fork": _NO_FORK,
        "fork-with-answer": _NO_FORK,
        "concurrent-recovery": "SqliteWorkflowStore is documented for a single process",
    }

    def __init__(self, restart_after: float = 30) -> None:
        """A starting server passes over runs younger than 30 s, and no setting changes that."""
        self.recovery_delay = restart_after
        self._serving: tuple[uvicorn.Server, asyncio.Task[None]] | None = None
        self._stream = StreamView()

    def open(self, run: Run) -> None:
        self._steps = Steps(run, "wait")

    async def close(self, run: Run) -> None:
        if self._serving:
            server, task = self._serving
            server.should_exit = True
            await task

    async def start(self, run: Run) -> None:
        await self._listen(run, self._build_server(run))
        async with _client(run) as client:
            await client.run_workflow_nowait(_WORKFLOW, handler_id=run.id)

    async def recover(self, run: Run) -> None:
        server = self._build_server(run)
        # The server looks for runs only once, so it must not start before they are old enough.
        for handler in await self._store.query(HandlerQuery(status_in=["running"], is_idle=False)):
            if handler.started_at:
                age = (datetime.now(UTC) - handler.started_at).total_seconds()
                await asyncio.sleep(self.recovery_delay - age)
        await self._listen(run, server)

    async def reply(self, run: Run, asked: Asked, answer: str) -> None:
        async with _client(run) as client:
            await client.send_event(run.id, self._steps.answer(asked.prompt, answer))

    async def watch(self, run: Run) -> Outcome | None:
        handlers = await self._store.query(HandlerQuery(handler_id_in=[run.id]))
        if not handlers:
            async with _client(run) as client:
                await client.get_handler(run.id)  # Raises the server's own refusal.
            return None
        handler, run_id = handlers[0], str(handlers[0].run_id)
        if handler.status == "completed":
            state_store = self._store.create_state_store(run_id, self._steps.state)
            return Finished(dict(await state_store.get_state()))
        if handler.status != "running":
            return Failed(handler.error or handler.status)
        stream = self._stream
        for stored in await self._store.query_events(run_id, stream.sequence):
            stream.read(stored.sequence, stored.event.type, stored.event.value, monotonic())
        return Parked([Asked(p) for p in stream.prompts]) if stream.parked(monotonic()) else None

    def damage_store(self, run: Run, damage: Damage) -> bool:
        return damage_newest(run, damage)

    def _new_server(self, run: Run) -> WorkflowServer:
        self._store: AbstractWorkflowStore = WatchedStore(run)
        return WorkflowServer(workflow_store=self._store)

    def _build_server(self, run: Run) -> WorkflowServer:
        _address_file(run).unlink(missing_ok=True)  # The old port may be another program's by now.
        server = self._new_server(run)
        events: list[type[Event]] = [Question, AnswerTaken, *self._steps.answers.values()]
        server.add_workflow(_WORKFLOW, self._steps.workflow, additional_events=events)
        return server

    async def _listen(self, run: Run, server: WorkflowServer) -> None:
        """What `server.serve()` does, on a port that the system picks."""
        listener = socket.create_server(("127.0.0.1", 0))
        _address_file(run).write_text(f"http://127.0.0.1:{listener.getsockname()[1]}")
        http = uvicorn.Server(uvicorn.Config(server.app, log_level="warning", ws="none"))
        self._serving = http, asyncio.create_task(http.serve([listener]))
        async with _client(run) as client:
            await client.is_healthy()


def _address_file(run: Run) -> Path:
    return run.scratch / "server-address"


@asynccontextmanager
async def _client(run: Run) -> AsyncIterator[WorkflowClient]:
    # Plain HTTP on loopback: no proxy, no certificates to load, and the trial has the deadline.
    address = _address_file(run).read_text()
    async with httpx.AsyncClient(
        base_url=address, trust_env=False, verify=False, timeout=None
    ) as http:
        yield WorkflowClient(httpx_client=http)
