"""Runs the worker that judges a store, and gathers what it says."""

import asyncio
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from resume_conformance.harness.parked import guard
from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.environment import QUIET
from resume_conformance.harness.processes.stopped_calls import Listener
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker import parked
from resume_conformance.harness.worker.messages import Message, Stops
from resume_conformance.harness.worker.parked import Judged, Opened, Over, ParkedJob, Scanned
from resume_conformance.reports.errors import InputError

_STARTUP_SECONDS = 60
_NEEDS_NETWORK = (
    "unknown",
    "Loading its state tried to connect, which the guard refused. Name the address with --allow.",
)


@dataclass(frozen=True)
class Request:
    """`deadline` is for how many seconds the worker may be silent."""

    factory: str
    graph: str
    store: str
    python: str
    threads: Sequence[str]
    guarded: bool
    allow: Sequence[tuple[str, int]]
    deadline: float


@dataclass
class Gathered:
    """`threads` has the obstacles of each unfinished one. `error` says why it stopped early."""

    opened: Opened | None = None
    scanned: Scanned = field(default_factory=lambda: Scanned(0, 0, 0, False))
    judged: int = 0
    threads: dict[str, Sequence[tuple[str, str]]] = field(default_factory=dict)
    refused: set[str] = field(default_factory=set)
    error: str = ""


async def check(request: Request, on_progress: Callable[[Gathered], None]) -> Gathered:
    """Raises InputError if the store cannot be opened, or the graph cannot be loaded."""
    template = Template(request.python, {}, None)
    try:
        await template.load([parked.__name__], [], [], _STARTUP_SECONDS)
        gathered = await _Worker(request, template, on_progress).finish()
    finally:
        template.close()
    if gathered.opened is None:
        refused = (
            f"\nThe guard refused its connection to {', '.join(sorted(gathered.refused))}. Name "
            "a builder or a function that does not connect, or let it through with --allow."
        )
        raise InputError(gathered.error + (refused if gathered.refused else ""))
    if request.threads and gathered.scanned.done and not gathered.scanned.selected:
        raise InputError("--thread matches no thread of the store. Give an id, or a glob of ids.")
    return gathered


class _Worker:
    def __init__(
        self, request: Request, template: Template, on_progress: Callable[[Gathered], None]
    ) -> None:
        self._request, self._home, self._on_progress = request, template.home, on_progress
        self._gathered, self._over = Gathered(), asyncio.Event()
        self._listener: Listener | None = None
        self._just_refused = False
        entries = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        job = ParkedJob(
            f"{parked.__name__}:check",
            str(Path.cwd()),
            [str(Path(entry).absolute()) for entry in entries],
            request.factory,
            request.graph,
            request.store,
            request.threads,
            # An application may not load without its keys, nor libpq connect without its home.
            dict(os.environ) | QUIET,
            request.guarded,
        )
        self._child = Child(template, job, self._on_message, self._on_end, tree=True)

    async def finish(self) -> Gathered:
        try:
            while not self._over.is_set():
                try:
                    await asyncio.wait_for(self._over.wait(), min(1, self._request.deadline))
                except TimeoutError:
                    if self._child.silence > self._request.deadline:
                        limit = f"{self._request.deadline:g} s"
                        self._end(f"{self._doing()} took more than {limit}. Raise --deadline.")
        finally:
            self._child.stop()
            if self._listener:
                self._listener.close()
        return self._gathered

    def _on_message(self, message: Message) -> None:
        gathered = self._gathered
        match message:
            case Stops():
                descriptor, allow = self._child.descriptors.pop(), self._request.allow
                self._listener = guard.watch(descriptor, allow, self._home, self._on_refusal)
            case Opened():
                gathered.opened = message
            case Scanned():
                gathered.scanned = message
            case Judged(obstacles=obstacles):
                gathered.judged += 1
                if obstacles is not None:
                    # A validator that the guard made fail says nothing about the new code.
                    spoilt = obstacles and self._just_refused
                    gathered.threads[message.thread] = [_NEEDS_NETWORK] if spoilt else obstacles
            case Over():
                return self._end(message.error)
        self._just_refused = False
        self._on_progress(gathered)
        return self._child.answer(message)

    def _on_refusal(self, address: str, thread: int) -> None:
        # Later on, an address may come from a thread's state.
        if self._gathered.opened is None:
            self._gathered.refused.add(address)
        self._just_refused |= thread == self._child.pid

    def _on_end(self, problem: Exception | None) -> None:
        how = type(problem).__name__ if problem else f"status {self._child.status}"
        self._end(f"{self._doing()} ended the worker ({how}).")

    def _doing(self) -> str:
        if self._gathered.opened is None:
            return f"Opening the store and loading {self._request.graph}"
        return "Judging a thread" if self._gathered.scanned.done else "Reading the store"

    def _end(self, error: str) -> None:
        if not self._over.is_set():
            self._gathered.error = error
            self._over.set()
