"""The threads of a SQLite or PostgreSQL store, judged against a user's graph."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

from resume_conformance import AdapterMistake, Obstacle
from resume_conformance.adapters.langgraph.parked.loading import load_graph
from resume_conformance.adapters.langgraph.parked.saved import (
    Inert,
    Unloadable,
    Watched,
    may_be_unfinished,
)
from resume_conformance.adapters.langgraph.parked.store import Store
from resume_conformance.adapters.langgraph.parked.thread import Thread

_POSTGRES = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)
_KEYWORDS = re.compile(r"(^|\s)(host|hostaddr|dbname|service|user|password) ?=")
_STOCK_SAVERS = ("SqliteSaver", "PostgresSaver", "InMemorySaver")


class LangGraphRuns:
    checked: Sequence[str] = (
        "the nodes at which each unfinished thread waits, also inside sub-graphs",
        "the joins ahead of it",
        "its saved values",
        "its state against the new schema",
        "its pending tool calls",
    )

    def __init__(self, store: str) -> None:
        self._store = _open(store)
        self._keys_in_store: set[str] = set()
        self.description = self._store.description
        self.packages: Sequence[str] = ["langgraph", "langgraph-checkpoint", self._store.package]
        self.not_checked: Sequence[str] = [
            "what nodes, routers and tools do when they run, such as asking other questions",
            "new nodes that a thread is already past, and the input schemas of later nodes",
            "the types of a TypedDict's values",
            "finished threads, and the checkpoints before a thread's newest",
        ]

    def load(self, find: Callable[[], object]) -> None:
        self._graph = load_graph(find)
        saver = self._graph.checkpointer
        self._has_saver = isinstance(saver, BaseCheckpointSaver)
        if not isinstance(saver, BaseCheckpointSaver):
            saver = BaseCheckpointSaver(serde=JsonPlusSerializer())
            self._leave_out("your serializer: the graph has no saver, so the default was used")
        elif (name := type(saver).__name__).removeprefix("Async") not in _STOCK_SAVERS:
            self._leave_out(f"the graph's own saver, {name}: only its serializer was used")
        # In strict mode, a graph adds the classes of its schemas to those that may be loaded.
        if allowed := getattr(self._graph, "_serde_allowlist", None):
            saver = saver.with_allowlist(allowed)
        self._serde = saver.serde

    def count(self) -> int:
        return self._store.count()

    def scan(self) -> Iterator[tuple[str, bool]]:
        after, inert = None, Inert(self._serde, shallow=True)
        while heads := self._store.heads(after):
            for head in heads:
                try:
                    checkpoint = head.read(inert)
                    self._keys_in_store.update(checkpoint["channel_versions"])
                    unfinished = head.stopped or may_be_unfinished(checkpoint)
                except Exception:
                    unfinished = True
                yield head.thread, unfinished
            after = heads[-1].thread

    def judge(self, thread: str) -> Sequence[Obstacle] | None:
        with self._store.copy_of(thread) as copy:
            real, inert = copy.saver(Watched(self._serde)), copy.saver(Inert(self._serde))
            judged = Thread(thread, copy.namespaces, real, inert, self._keys_in_store)
            try:
                return judged.obstacles(self._graph)
            except Unloadable as problem:
                if problem.needs_serializer and not self._has_saver:
                    text = "It is pickled or encrypted. Give --graph a graph that has your saver."
                    return [Obstacle("unknown", text)]
                if copy.stopped or judged.is_unfinished:
                    return [problem.obstacle]
                text = f"{problem.obstacle.text} Whether the thread has finished cannot be seen."
                return [Obstacle("unknown", text)]

    def _leave_out(self, text: str) -> None:
        self.not_checked = [*self.not_checked, text]


def _open(store: str) -> Store:
    """The text may hold a password, so a message quotes it only if it can be nothing but a path."""
    postgres = _POSTGRES.match(store) or _KEYWORDS.search(store)
    if not postgres and re.search(r"://|[@=]", store) and not Path(store).is_file():
        raise AdapterMistake(
            "--store is neither a file nor a PostgreSQL address. Give the path of a SQLite file, "
            "or postgresql://USER@HOST:PORT/DATABASE."
        )
    try:
        if postgres:
            from resume_conformance.adapters.langgraph.parked.postgres import PostgresStore

            return PostgresStore(_POSTGRES.sub("postgresql://", store, count=1))
        from resume_conformance.adapters.langgraph.parked.sqlite import SqliteStore

        return SqliteStore(Path(store))
    except ImportError:
        needed = "postgres 'psycopg[binary]'" if postgres else "sqlite"
        raise AdapterMistake(
            f"The saver for this store is not installed. Run pip install "
            f"langgraph-checkpoint-{needed}, or name your application's environment with --python."
        ) from None
