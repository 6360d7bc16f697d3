"""Judges one thread: its newest checkpoint, and those of the sub-graphs that it waits in."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver, CheckpointTuple
from langgraph.pregel import Pregel
from langgraph.types import PregelTask, StateSnapshot

from resume_conformance import Obstacle
from resume_conformance.adapters.langgraph.parked import joins, keys, nodes, source, tools
from resume_conformance.adapters.langgraph.parked.loading import Graph
from resume_conformance.adapters.langgraph.parked.saved import SENDS, Unloadable, waiting_at
from resume_conformance.adapters.langgraph.parked.values import changes
from resume_conformance.adapters.langgraph.parked.wording import kind_of, named

T = TypeVar("T")


@dataclass
class Thread:
    """`real` reads it as the new code will, and `inert` as it was saved."""

    id: str
    namespaces: Sequence[str]
    real: BaseCheckpointSaver[Any]
    inert: BaseCheckpointSaver[Any]
    keys_in_store: Collection[str]
    is_unfinished: bool = False

    def obstacles(self, graph: Graph, namespace: str = "") -> list[Obstacle] | None:
        """None if it has finished."""
        config = self._config(namespace)
        saved = _read(lambda: self.inert.get_tuple(config))
        if saved is None or not (nodes.waits(saved) or nodes.is_ambiguous(saved)):
            return None
        self.is_unfinished |= nodes.waits(saved)
        awaited = nodes.awaited(saved)
        if unfit := [
            *nodes.gone(graph, saved),
            *joins.gone(graph, saved, awaited),
            *(joins.deferral_changed(graph, saved, awaited) if nodes.waits(saved) else ()),
        ]:
            return unfit
        loaded = _read(lambda: self.real.get_tuple(config))
        assert loaded
        try:
            # As a resume does, this builds each waiting node's input, and applies saved writes.
            snapshot = graph.get_state(config)
        except Unloadable:
            raise
        except Exception as error:
            changed = list(self._changed_values(graph, saved, loaded, None))
            if not nodes.waits(saved) or any(o.code == "unknown" for o in changed):
                return [*changed, Obstacle("unknown", f"Its state fails ({kind_of(error)}).")]
            text = f"The saved state fails the new schema ({kind_of(error)})."
            return [*changed, Obstacle("state-invalid", text)]
        if not snapshot.tasks and not nodes.waits(saved):
            return list(nodes.doubts_of_its_end(graph, saved)) or None
        running = [t for t in snapshot.tasks if t.name in snapshot.next or t.interrupts or t.error]
        done = {task.name for task in snapshot.tasks if task not in running}
        to_run = {task.name for task in running} | (awaited & set(graph.nodes)) - done
        found = [
            *nodes.unmatched(saved, snapshot.tasks),
            *joins.never_full(graph, saved, to_run),
            *self._changed_values(graph, saved, loaded, snapshot),
            *self._key_obstacles(graph, loaded, snapshot),
        ]
        for task in running:
            found += self._task_obstacles(graph, namespace, loaded, snapshot, task)
        return found

    def _config(self, namespace: str) -> RunnableConfig:
        # This is how LangGraph hands a saver to a sub-graph. It overrides the graph's own.
        given = {"checkpoint_ns": namespace, "__pregel_checkpointer": self.real}
        return {"configurable": {"thread_id": self.id, **given}}

    def _changed_values(
        self,
        graph: Graph,
        saved: CheckpointTuple,
        loaded: CheckpointTuple,
        snapshot: StateSnapshot | None,
    ) -> Iterator[Obstacle]:
        values = loaded.checkpoint["channel_values"]
        rebuilt = _rebuilt(graph, values, snapshot) if snapshot else {}
        pairs: list[tuple[Any, Any]] = [(saved.checkpoint["channel_values"], values | rebuilt)]
        both = zip(saved.pending_writes or (), loaded.pending_writes or (), strict=True)
        # A question is asked anew, so what was saved of it does not reach the node.
        pairs += [(s[2], n[2]) for s, n in both if s[1] != nodes.QUESTION and s[1] not in rebuilt]
        # Such a channel keeps its values in the writes of earlier checkpoints.
        if deltas := [k for k in graph.channels if _is_delta(graph, k) and k not in rebuilt]:
            old, new = (
                saver.get_delta_channel_history(config=saved.config, channels=deltas)
                for saver in (self.inert, self.real)
            )
            for key, history in old.items():
                pairs.append((history.get("seed"), new[key].get("seed")))
                pairs += [
                    (s[2], n[2]) for s, n in zip(history["writes"], new[key]["writes"], strict=True)
                ]
        for was, now in pairs:
            yield from changes(was, now, self.real.serde)

    def _key_obstacles(
        self, graph: Graph, loaded: CheckpointTuple, snapshot: StateSnapshot
    ) -> Iterator[Obstacle]:
        checkpoint, written = loaded.checkpoint, {w[1] for w in loaded.pending_writes or ()}
        saved = set(checkpoint["channel_values"]) - set(checkpoint["versions_seen"])
        yield from keys.dropped_keys(graph, saved)
        # A node that a Send starts gets the Send's argument, and not the state.
        if isinstance(snapshot.values, dict) and not checkpoint["channel_values"].get(SENDS):
            present = {*snapshot.values, *saved, *written}
            waiting = [task.name for task in snapshot.tasks]
            yield from keys.missing_keys(graph, waiting, present, self.keys_in_store)

    def _task_obstacles(
        self,
        graph: Graph,
        namespace: str,
        loaded: CheckpointTuple,
        snapshot: StateSnapshot,
        task: PregelTask,
    ) -> Iterator[Obstacle]:
        sends, index = loaded.checkpoint["channel_values"].get(SENDS), task.path[1]
        sent = sends[index].arg if sends and isinstance(index, int) else None
        calls = tools.pending_calls(graph, snapshot.values, sent)
        inner = self._namespaces_in(namespace, task)
        # The id of a task that a Send starts does not depend on edges.
        if not inner and not isinstance(index, int) and self._has_orphan(namespace, task, loaded):
            yield nodes.afresh(task.name)
        called = tools.tools_for(graph, task.name, calls)
        if called or not inner:
            yield from tools.tool_obstacles(graph, task.name, calls)
        questions = [question.value for question in task.interrupts]
        yield from tools.approval_obstacles(graph, task.name, calls, questions)
        for child in inner:
            for obstacle in self._inner_obstacles(graph.nodes[task.name], called, child):
                yield replace(obstacle, text=f"In {named(task.name)}: {obstacle.text}")

    def _namespaces_in(self, namespace: str, task: PregelTask) -> list[str]:
        path = _path(namespace, task)
        # With checkpointer=True, a namespace has no ids. A task's second sub-graph has a number.
        own = (f"{path}:{task.id}", re.sub(r":[^|]*", "", path))
        return [n for n in self.namespaces if re.sub(r"\|\d+$", "", n) in own]

    def _has_orphan(self, namespace: str, task: PregelTask, parent: CheckpointTuple) -> bool:
        """Whether this checkpoint started a sub-graph in the node under another task's id."""
        pattern = re.compile(re.escape(_path(namespace, task)) + r":[^|]+")
        for child in filter(pattern.fullmatch, self.namespaces):
            saved = _read(partial(self.inert.get_tuple, self._config(child)))
            if (
                saved
                and saved.metadata.get("parents", {}).get(namespace) == parent.checkpoint["id"]
            ):
                return True
        return False

    def _inner_obstacles(
        self, node: Any, called: Sequence[object], namespace: str
    ) -> list[Obstacle]:
        if isinstance(node.bound, Pregel):
            return self.obstacles(node.bound, namespace) or []
        saved = _read(lambda: self.inert.get_tuple(self._config(namespace)))
        if saved is None or not nodes.waits(saved):
            return []
        # A function calls the sub-graph. Of those that it names, take the one that fits best.
        named_by = (o for f in (node.bound, *called) for o in source.used_by(source.function_of(f)))
        graphs = {id(g): g for g in (*node.subgraphs, *named_by) if isinstance(g, Pregel)}.values()
        ran = {*saved.checkpoint["versions_seen"], *waiting_at(saved.checkpoint)} - {"__start__"}
        fits = [len(ran & set(graph.nodes)) for graph in graphs]
        only = len(fits) == 1 and not namespace.rpartition("|")[2].isdigit()
        if not only and (not any(fits) or fits.count(max(fits)) > 1):
            return [
                Obstacle(
                    "unknown", "It waits in a sub-graph that only running the node would find."
                )
            ]
        return self.obstacles(list(graphs)[fits.index(max(fits))], namespace) or []


def _path(namespace: str, task: PregelTask) -> str:
    return f"{namespace}|{task.name}" if namespace else task.name


def _read(read: Callable[[], T]) -> T:
    try:
        return read()
    except Unloadable:
        raise
    except Exception as error:
        text = f"The saver cannot read the store ({type(error).__name__})."
        # A lost connection or a timeout says nothing about the new code.
        kinds = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
        passing = "psycopg.OperationalError" in kinds
        raise Unloadable(Obstacle("unknown" if passing else "store-unreadable", text)) from None


def _is_delta(graph: Graph, key: str) -> bool:
    return type(graph.channels.get(key)).__name__ == "DeltaChannel"


def _rebuilt(graph: Graph, values: dict[str, Any], snapshot: StateSnapshot) -> dict[str, Any]:
    """The state as a Pydantic schema gives it to the waiting nodes: it makes objects of dicts."""
    rebuilt: dict[str, Any] = {}
    for node in (graph.nodes[task.name] for task in snapshot.tasks):
        with suppress(Exception):
            state = snapshot.values | {k: v for k, v in values.items() if not _is_delta(graph, k)}
            given = node.mapper and node.mapper({k: state[k] for k in node.channels if k in state})
            if hasattr(given, "model_dump"):
                rebuilt |= vars(given)
    return rebuilt
