"""A workflow as nodes and edges: the view that graph frameworks and the checkers need."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TypeAlias

from resume_conformance.scenarios.graph.state import ROUND, State, says_yes
from resume_conformance.scenarios.graph.workflow import (
    Block,
    Loop,
    Nested,
    Node,
    Parallel,
    Step,
    Switch,
    Workflow,
    chains,
    walk,
)

# A step's name and its round.
Visit: TypeAlias = tuple[str, int]


@dataclass(frozen=True)
class Link:
    """A node and its edges.

    All of `next` follow it, unless it `chooses`: then `choose(state)` names the one that does.
    A node runs when any node leads to it, unless it `joins`: then it waits for all of those.
    If it `fans_out`, the nodes in `next` are to be started at run time, and not by fixed edges.
    """

    node: Node
    next: tuple[str, ...] = ()
    joins: tuple[str, ...] = ()
    choice: Switch | Loop | None = None
    fans_out: bool = False
    # The harness hears of each choice through this, and may make it raise.
    on_choose: Callable[[str], None] | None = field(default=None, compare=False, repr=False)

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def chooses(self) -> bool:
        return self.choice is not None

    def choose(self, state: State) -> str:
        """The node that follows, given the state after this one."""
        if self.choice and self.on_choose:
            self.on_choose(self.name)
        if isinstance(self.choice, Switch):
            return self.next[0 if says_yes(self.choice, state) else 1]
        if isinstance(self.choice, Loop):
            return self.next[0 if state.get(ROUND, 0) < self.choice.rounds else 1]
        return self.next[0]


def links(workflow: Workflow, on_choose: Callable[[str], None] | None = None) -> dict[str, Link]:
    """The workflow's own nodes by name, first to last. A nested workflow is one node."""
    nodes = [node for block in workflow.blocks for chain in _node_chains(block) for node in chain]
    following: dict[str, list[str]] = {node.name: [] for node in nodes}
    joins: dict[str, tuple[str, ...]] = {}
    choices: dict[str, Switch | Loop] = {}
    fan_outs = set()
    for block in workflow.blocks:
        for chain in _node_chains(block):
            for earlier, later in pairwise(chain):
                following[earlier.name].append(later.name)
        if isinstance(block, Loop):
            following[block.body[-1].name].append(block.body[0].name)
            choices[block.body[-1].name] = block
    for before, after in pairwise(workflow.blocks):
        tails = tuple(chain[-1].name for chain in _node_chains(before))
        heads = [chain[0].name for chain in _node_chains(after)]
        for tail in tails:
            following[tail] += heads
        if isinstance(before, Parallel):
            joins[heads[0]] = tails
        if isinstance(after, Parallel) and after.at_run_time:
            fan_outs.add(tails[0])
        if isinstance(after, Switch):
            choices[tails[0]] = after
    return {
        n.name: Link(
            n,
            tuple(following[n.name]),
            joins.get(n.name, ()),
            choices.get(n.name),
            n.name in fan_outs,
            on_choose,
        )
        for n in nodes
    }


def next_node(workflow: Workflow, node: str, state: State) -> str:
    """The node that follows one, at any depth of nesting."""
    inner = (block.workflow for block in walk(workflow.blocks) if isinstance(block, Nested))
    return next(found[node] for w in (workflow, *inner) if node in (found := links(w))).choose(
        state
    )


def _node_chains(block: Block) -> tuple[tuple[Node, ...], ...]:
    match block:
        case Step() | Nested():
            return ((block,),)
        case Parallel():
            return block.branches
        case Switch():
            return (block.yes, block.no)
        case Loop():
            return (block.body,)


def dependencies(workflow: Workflow) -> dict[Visit, tuple[Visit, ...]]:
    """The visits that directly precede each visit, with the loop unrolled and nesting flat."""
    found: dict[Visit, tuple[Visit, ...]] = {}

    def follow(
        blocks: tuple[Block, ...], last: tuple[Visit, ...], round_: int
    ) -> tuple[Visit, ...]:
        for block in blocks:
            if isinstance(block, Step):
                found[block.name, round_] = last
                last = ((block.name, round_),)
            elif isinstance(block, Loop):
                for each in range(block.rounds):
                    last = follow(block.body, last, each)
            else:
                last = tuple(v for chain in chains(block) for v in follow(chain, last, round_))
        return last

    follow(workflow.blocks, (), 0)
    return found


def ancestors(before: Mapping[Visit, tuple[Visit, ...]], of: Visit) -> Iterator[Visit]:
    """Every visit that comes before this one in `dependencies`, the nearest first."""
    seen: set[Visit] = set()
    queue = list(before.get(of, ()))
    for earlier in queue:
        if earlier not in seen:
            seen.add(earlier)
            queue += before[earlier]
            yield earlier


def route(blocks: tuple[Block, ...], state: State, round_: int = 0) -> Iterator[Visit]:
    """The visits of a whole run that has the answers in `state`."""
    for block in blocks:
        if isinstance(block, Step):
            yield block.name, round_
        elif isinstance(block, Loop):
            for each in range(block.rounds):
                yield from route(block.body, state, each)
        elif isinstance(block, Switch):
            yield from route(block.yes if says_yes(block, state) else block.no, state, round_)
        else:
            for chain in chains(block):
                yield from route(chain, state, round_)
