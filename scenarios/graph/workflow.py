"""A workflow: steps, wired into a graph by blocks. `graph.py` gives the same as links."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeAlias

Data: TypeAlias = dict[str, Any]

# A redeploy adds this to a step's name. No scenario's own names have capitals.
RENAMED = "_V2"


@dataclass(frozen=True)
class Step:
    """One node. Its body may call the service; then it asks its questions, in order or
    `at_once`. The text of a `stamped` question differs each time that it is asked. With
    `breakpoint`, its one question is a static breakpoint before the next step, and has no answer.
    """

    name: str
    calls: bool = False
    asks: tuple[str, ...] = ()
    at_once: bool = False
    stamped: bool = False
    breakpoint: bool = False


@dataclass(frozen=True)
class Nested:
    """A sub-workflow, which is one node of its parent and shares the parent's state."""

    name: str
    workflow: Workflow


Node: TypeAlias = Step | Nested


@dataclass(frozen=True)
class Parallel:
    """Branches that all run. The node that follows waits for every one. With
    `at_run_time`, they are no fixed edges, but are started as the run gets there."""

    branches: tuple[tuple[Node, ...], ...]
    at_run_time: bool = False


@dataclass(frozen=True)
class Switch:
    """One of two routes, picked by the answer to an earlier question."""

    question: str
    yes: tuple[Node, ...]
    no: tuple[Node, ...]


@dataclass(frozen=True)
class Loop:
    """A body that runs `rounds` times. Its last step counts the round in the state."""

    body: tuple[Node, ...]
    rounds: int


Block: TypeAlias = Node | Parallel | Switch | Loop


@dataclass(frozen=True)
class Turn:
    """A step that is one answer of a model, with the steps that it calls as tools. An `inner`
    turn is the second agent's."""

    name: str
    calls: tuple[str, ...] = ()
    inner: bool = False


@dataclass(frozen=True)
class Workflow:
    """Blocks in order. It begins and ends with a step, and a node stands between other blocks.

    `value` names a sample from `values.py` that the first step puts in the state. Only an agent
    has `turns`, and with `mcp` its tools are on an MCP server.
    """

    blocks: tuple[Block, ...]
    value: str = ""
    turns: tuple[Turn, ...] = ()
    mcp: bool = False

    @cached_property
    def steps(self) -> dict[str, Step]:
        """Every step by name, at any depth, in the order written."""
        return {b.name: b for b in walk(self.blocks) if isinstance(b, Step)}

    @cached_property
    def first(self) -> Step:
        return next(iter(self.steps.values()))

    @cached_property
    def askers(self) -> dict[str, Step]:
        """The step that asks each question."""
        return {question: step for step in self.steps.values() for question in step.asks}

    @cached_property
    def loop(self) -> Loop | None:
        """A workflow has at most one."""
        return next((b for b in walk(self.blocks) if isinstance(b, Loop)), None)

    @cached_property
    def looped(self) -> tuple[str, ...]:
        """The names of the steps inside the loop."""
        return tuple(Workflow(self.loop.body).steps) if self.loop else ()

    def renaming(self, step: str) -> Workflow:
        """The same after a redeploy that renames one of its top-level steps."""
        old = self.steps[step]
        new = replace(old, name=step + RENAMED)
        return replace(self, blocks=tuple(new if block == old else block for block in self.blocks))

    def to_data(self) -> Data:
        data: Data = {"blocks": _blocks_to_data(self.blocks)}
        data |= {"turns": [vars(turn) for turn in self.turns]} if self.turns else {}
        return data | {name: given for name in ("value", "mcp") if (given := getattr(self, name))}

    @classmethod
    def from_data(cls, data: Data) -> Workflow:
        turns = (Turn(t["name"], tuple(t["calls"]), t["inner"]) for t in data.get("turns", ()))
        blocks = _blocks_from_data(data["blocks"])
        return cls(blocks, data.get("value", ""), tuple(turns), data.get("mcp", False))


def first_name(step: str) -> str:
    """A step keeps this name in the history, the state and its key, whatever it is renamed to."""
    return step.removesuffix(RENAMED)


def chains(block: Block) -> tuple[tuple[Block, ...], ...]:
    """The sequences directly inside a block."""
    match block:
        case Step():
            return ()
        case Nested():
            return (block.workflow.blocks,)
        case Parallel():
            return block.branches
        case Switch():
            return (block.yes, block.no)
        case Loop():
            return (block.body,)


def walk(blocks: tuple[Block, ...]) -> Iterator[Block]:
    for block in blocks:
        yield block
        for chain in chains(block):
            yield from walk(chain)


def _blocks_to_data(blocks: tuple[Block, ...]) -> list[Data]:
    return [_block_to_data(block) for block in blocks]


def _block_to_data(block: Block) -> Data:
    inner = [_blocks_to_data(chain) for chain in chains(block)]
    match block:
        case Step():
            extras = vars(block) | {"asks": list(block.asks)}
            return {"type": "step"} | {k: v for k, v in extras.items() if v}
        case Nested():
            return {"type": "nested", "name": block.name, "blocks": inner[0]}
        case Parallel():
            extras = {"at_run_time": True} if block.at_run_time else {}
            return {"type": "parallel", "branches": inner} | extras
        case Switch():
            return {"type": "switch", "question": block.question, "yes": inner[0], "no": inner[1]}
        case Loop():
            return {"type": "loop", "rounds": block.rounds, "body": inner[0]}


def _blocks_from_data(blocks: list[Data]) -> tuple[Any, ...]:
    return tuple(_block_from_data(block) for block in blocks)


def _block_from_data(data: Data) -> Block:
    match data["type"]:
        case "step":
            given: Data = {name: value for name, value in data.items() if name != "type"}
            given["asks"] = tuple(data.get("asks", ()))
            return Step(**given)
        case "nested":
            return Nested(data["name"], Workflow(_blocks_from_data(data["blocks"])))
        case "parallel":
            branches = tuple(map(_blocks_from_data, data["branches"]))
            return Parallel(branches, data.get("at_run_time", False))
        case "switch":
            yes, no = _blocks_from_data(data["yes"]), _blocks_from_data(data["no"])
            return Switch(data["question"], yes, no)
        case _:
            return Loop(_blocks_from_data(data["body"]), data["rounds"])
