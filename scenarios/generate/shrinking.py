"""Makes a scenario smaller, one removal at a time.

Hypothesis can shrink too, but it takes hundreds of tries, and here each try kills processes.
Working on the structure takes a few dozen.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeAlias

from resume_conformance.scenarios import faults as kinds
from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.generate.strategies import generated
from resume_conformance.scenarios.graph.workflow import (
    Block,
    Loop,
    Nested,
    Parallel,
    Step,
    Switch,
    Workflow,
    chains,
    walk,
)
from resume_conformance.scenarios.rules import first_flaw
from resume_conformance.scenarios.scenario import Scenario

Chain: TypeAlias = tuple[Any, ...]
Edits: TypeAlias = Callable[[Scenario], Iterable[Scenario]]


def shrunk(scenario: Scenario, edits: Edits, still_fails: Callable[[Scenario], bool]) -> Scenario:
    """A scenario that fails, and of which no single edit does."""
    while True:
        sound = (edited for edited in edits(scenario) if not first_flaw(edited))
        if (smaller := next(filter(still_fails, sound), None)) is None:
            return scenario
        scenario = smaller


def removals(scenario: Scenario) -> Iterator[Scenario]:
    workflow, faults = scenario.workflow, scenario.faults
    for index in range(len(faults)):
        yield _edited(scenario, workflow, faults[:index] + faults[index + 1 :])
    if workflow.value:
        yield _edited(scenario, replace(workflow, value=""), faults)
    for blocks in _smaller_chains(workflow.blocks):
        if blocks:
            yield _edited(scenario, replace(workflow, blocks=blocks), faults)
    if scenario.declines:
        yield replace(scenario, declines=())
    if scenario.answers_reversed:
        yield replace(scenario, answers_reversed=False)


def simplifications(scenario: Scenario) -> Iterator[Scenario]:
    """Removals, and then plainer or earlier faults, which may allow further removals."""
    yield from removals(scenario)
    for index, fault in enumerate(faults := scenario.faults):
        for plainer in _plainer(fault, scenario.workflow):
            edited = (*faults[:index], plainer, *faults[index + 1 :])
            yield _edited(scenario, scenario.workflow, edited)
    if (tidy := _renumbered(scenario)) != scenario:
        yield tidy


def _renumbered(scenario: Scenario) -> Scenario:
    """With step1, step2 and q1 in the order written, whatever has been removed between them."""
    workflow = scenario.workflow
    nested = [block.name for block in walk(workflow.blocks) if isinstance(block, Nested)]
    groups = {"step": list(workflow.steps), "q": list(workflow.askers), "sub": nested}
    names = {old: f"{stem}{n}" for stem, olds in groups.items() for n, old in enumerate(olds, 1)}
    text = re.sub(r"\w+", lambda word: names.get(word[0], word[0]), json.dumps(scenario.to_data()))
    return Scenario.from_data(json.loads(text))


def _edited(scenario: Scenario, workflow: Workflow, faults: tuple[Fault, ...]) -> Scenario:
    if workflow.loop is None:
        faults = tuple(replace(fault, round=0) for fault in faults)
    return replace(
        generated(workflow, faults),
        declines=tuple(q for q in scenario.declines if q in workflow.askers),
        answers_reversed=scenario.answers_reversed,
    )


def _plainer(fault: Fault, workflow: Workflow) -> Iterator[Fault]:
    if fault.kind in kinds.kinds_of("crash") and fault.kind != "kill-on-entry":
        yield from (Fault("kill-on-entry", step, then=fault.then) for step in workflow.steps)
    if fault.kind in (*kinds.RACES, "late-reply") and (fault.kind, fault.count) != (
        "racing-replies",
        2,
    ):
        yield replace(fault, kind="racing-replies", count=2)
    if fault.kind in kinds.WRITE_KILLS:
        yield from (replace(fault, count=count) for count in range(1, fault.count))
    if fault.then:
        yield replace(fault, then="")
    if fault.round:
        yield replace(fault, round=0)
    places = list(workflow.askers if fault.place == "question" else workflow.steps)
    if fault.at in places:
        yield from (replace(fault, at=at, round=0) for at in places[: places.index(fault.at)])


def _smaller_chains(blocks: Chain) -> Iterator[Chain]:
    """The larger cuts come first."""
    for cuts in (_cuts, _trims):
        for index, block in enumerate(blocks):
            for replacement in cuts(block):
                yield blocks[:index] + replacement + blocks[index + 1 :]


def _cuts(block: Block) -> Iterator[Chain]:
    yield ()
    yield from chains(block)


def _trims(block: Block) -> Iterator[Chain]:
    if isinstance(block, Step):
        for question in block.asks:
            yield (replace(block, asks=tuple(q for q in block.asks if q != question)),)
        if block.calls:
            yield (replace(block, calls=False),)
    inner = chains(block)
    for index, chain in enumerate(inner):
        for smaller in _smaller_chains(chain):
            yield (_rebuilt(block, (*inner[:index], smaller, *inner[index + 1 :])),)


def _rebuilt(block: Block, inner: tuple[Chain, ...]) -> Block:
    match block:
        case Nested():
            return Nested(block.name, Workflow(inner[0]))
        case Switch():
            return Switch(block.question, *inner)
        case Loop():
            return Loop(inner[0], block.rounds)
    return Parallel(inner)
