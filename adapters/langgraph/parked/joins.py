"""Joins and deferred nodes, which remember what has run. New code may not share that memory."""

from collections.abc import Collection, Iterator

from langgraph.checkpoint.base import CheckpointTuple

from resume_conformance import Obstacle
from resume_conformance.adapters.langgraph.parked import source
from resume_conformance.adapters.langgraph.parked.loading import Graph
from resume_conformance.adapters.langgraph.parked.saved import START, arrived_at, is_join
from resume_conformance.adapters.langgraph.parked.wording import named


def _parts(join: str) -> tuple[list[str], str]:
    _, starts, end = join.split(":")
    return starts.split("+"), end


def _in_words(join: str) -> str:
    starts, end = _parts(join)
    return f"The join of {', '.join(map(named, starts))} into {named(end)}"


def gone(graph: Graph, saved: CheckpointTuple, awaited: Collection[str]) -> Iterator[Obstacle]:
    values = saved.checkpoint["channel_values"]
    begun = {channel for channel in values if is_join(channel) and arrived_at(values[channel])}
    begun |= {channel for _, channel, _ in saved.pending_writes or () if is_join(channel)}
    for join in sorted(begun - set(graph.channels)):
        starts, end = _parts(join)
        text = f"{_in_words(join)} is gone"
        if any(e == end or s == starts for s, e in map(_parts, filter(is_join, graph.channels))):
            yield Obstacle("node-gone", f"{text}, and the new one misses what has arrived.")
        elif end not in awaited:
            yield Obstacle("unknown", f"{text}, after a branch had arrived.")


def deferral_changed(
    graph: Graph, saved: CheckpointTuple, awaited: Collection[str]
) -> Iterator[Obstacle]:
    """What starts a deferred node is saved as a pair, and only a deferred node can read that."""
    for channel, value in saved.checkpoint["channel_values"].items():
        if channel not in graph.channels or not channel.startswith(("branch:to:", "join:")):
            continue
        node, was = named(channel.rpartition(":")[2]), isinstance(value, list | tuple)
        now = type(graph.channels[channel]).__name__.endswith("AfterFinish")
        if now and not was:
            yield Obstacle("task-changed", f"The node {node} is now deferred, so the resume fails.")
        elif was and not now and is_join(channel):
            ahead = source.reached(graph, set(awaited) & set(graph.nodes))
            if arrived_at(value) or ahead & set(_parts(channel)[0]):
                text = f"The node {node} is no longer deferred, so its join fails."
                yield Obstacle("task-changed", text)


def never_full(graph: Graph, saved: CheckpointTuple, to_run: Collection[str]) -> Iterator[Obstacle]:
    """A new join may wait for a node that the thread is past. The run then ends with no error."""
    checkpoint = saved.checkpoint
    used = {*checkpoint["channel_versions"], *(write[1] for write in saved.pending_writes or ())}
    sure = source.reached(graph, to_run, source.always_after)
    # Tasks that have finished may have filled a join, which then starts its node.
    filled = {_parts(write[1])[1] for write in saved.pending_writes or () if is_join(write[1])}
    ahead = source.reached(graph, {*to_run, *(filled & set(graph.nodes))})
    # Each of these has written to every join that the old code had after it, or is new.
    passed = source.reached(graph, {START, *checkpoint["versions_seen"]}, source.always_after)
    for join in sorted(filter(is_join, set(graph.channels) - used)):
        starts, end = _parts(join)
        missed = set(starts) - ahead
        if not missed or missed == set(starts) or end in sure:
            continue
        text = (
            f"{_in_words(join)} waits for {', '.join(map(named, sorted(missed)))}, which the "
            f"thread is past, so it ends without {named(end)}."
        )
        if missed & passed and sure & set(starts):
            yield Obstacle("join-starved", text)
        else:
            yield Obstacle("unknown", f"{text} That may be intended on this path.")
