"""Whether the new graph takes up the tasks that a checkpoint left."""

from collections.abc import Iterator, Sequence

from langgraph.checkpoint.base import CheckpointTuple
from langgraph.types import PregelTask

from resume_conformance import Obstacle
from resume_conformance.adapters.langgraph.parked.loading import Graph
from resume_conformance.adapters.langgraph.parked.saved import (
    NAMES_TARGETS,
    SENDS,
    START,
    target_of,
    waiting_at,
)
from resume_conformance.adapters.langgraph.parked.wording import named

QUESTION, _ERROR = "__interrupt__", "__error__"
_NO_TASK = "00000000-0000-0000-0000-000000000000"


def waits(saved: CheckpointTuple) -> bool:
    stopped = any(write[1] in (QUESTION, _ERROR) for write in saved.pending_writes or ())
    return stopped or any(True for _ in waiting_at(saved.checkpoint))


def is_ambiguous(saved: CheckpointTuple) -> bool:
    """An old checkpoint may name only the nodes that ran last, and the graph knows the rest."""
    return saved.checkpoint["v"] < NAMES_TARGETS


def doubts_of_its_end(graph: Graph, saved: CheckpointTuple) -> Iterator[Obstacle]:
    ran_last = set(saved.checkpoint["channel_values"]) & set(saved.checkpoint["versions_seen"])
    for node in sorted(ran_last - set(graph.nodes)):
        text = f"It last ran {named(node)}, which is gone. Its old format hides whether it ended."
        yield Obstacle("unknown", text)


def awaited(saved: CheckpointTuple) -> set[str]:
    nodes = set(waiting_at(saved.checkpoint))
    # A parallel task that has finished has already said where to go on.
    for _, channel, value in saved.pending_writes or ():
        if channel == SENDS:
            nodes.add(target_of(value))
        elif channel.startswith("branch:to:"):
            nodes.add(channel.rpartition(":")[2])
    return nodes


def gone(graph: Graph, saved: CheckpointTuple) -> Iterator[Obstacle]:
    for node in sorted(awaited(saved) - {START, "__end__", *graph.nodes}):
        yield Obstacle("node-gone", f"The node {named(node)} is gone.")


def unmatched(saved: CheckpointTuple, tasks: Sequence[PregelTask]) -> Iterator[Obstacle]:
    """A task's id comes from its node's name and the channels that start it, which a new join or a
    newer LangGraph changes. Its question, its answers and its result are all kept under that id."""
    if not tasks:
        yield Obstacle("node-gone", "The new graph has no node that goes on from where it waits.")
        return
    writes, ids = saved.pending_writes or (), {_NO_TASK, *(task.id for task in tasks)}
    if not (lost := {channel for task, channel, _ in writes if task not in ids} - {_ERROR}):
        return
    written = {write[0] for write in writes}
    strangers = sorted({task.name for task in tasks if task.id not in written})
    for node in strangers:
        if lost == {QUESTION}:
            yield Obstacle(
                "unknown",
                f"The node {named(node)} no longer finds its question, so get_state() shows none. "
                "An answer arrives only if it is sent without the question's id.",
            )
        else:
            yield afresh(node)
    if not strangers:
        yield Obstacle("unknown", "It has saved calls of @task, which only running it would match.")


def afresh(node: str) -> Obstacle:
    text = f"The node {named(node)} starts afresh, without its saved answers or work."
    return Obstacle("task-changed", text)
