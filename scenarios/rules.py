"""What makes a scenario well formed, and which properties its faults leave fair to judge."""

import keyword
import re
from collections.abc import Iterator
from itertools import pairwise

from resume_conformance.scenarios import faults as kinds
from resume_conformance.scenarios.faults import Fault, Judged
from resume_conformance.scenarios.graph.links import ancestors, dependencies
from resume_conformance.scenarios.graph.values import VALUE_KINDS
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
from resume_conformance.scenarios.scenario import Scenario

MAX_STEPS, MAX_DEPTH, MAX_FAULTS, MAX_ROUNDS, MAX_RACERS, MAX_ASKS = 200, 6, 16, 10, 64, 8
MAX_JITTER_MS = 1000
_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


def fair_judges(workflow: Workflow, faults: tuple[Fault, ...]) -> tuple[Judged, ...]:
    present = {fault.kind for fault in faults}
    only = {kinds.KINDS[kind].judges_only for kind in present}
    if workflow.value or "CV" in only or any(fault.ruins_store for fault in faults):
        return ("CV",)
    if "EO" in only:
        return ("EO",)
    applies: dict[Judged, object] = {
        "PC": True,
        "EO": True,
        "FD": present & set(kinds.FORKS),
        "CO": workflow.askers,
        "RD": any(fault.then == "copy" for fault in faults),
    }
    return tuple(name for name, wanted in applies.items() if wanted)


def first_flaw(scenario: Scenario) -> str:
    """The first thing that is wrong with a scenario, or nothing. Later rules rely on earlier."""
    return next(_flaws(scenario), "")


def _flaws(scenario: Scenario) -> Iterator[str]:
    workflow = scenario.workflow
    yield from _chain_flaws(workflow.blocks, 0, whole=True)
    yield from _workflow_flaws(workflow)
    if len(scenario.faults) > MAX_FAULTS:
        yield f"it has more than {MAX_FAULTS} faults"
    for number, fault in enumerate(scenario.faults, 1):
        yield from (f"fault {number}, {fault.kind}, {f}" for f in _fault_flaws(workflow, fault))
    if sum(f.kind in kinds.WRITE_KILLS and not f.count for f in scenario.faults) > 1:
        yield "only one kill may be at every write; give the others a count"
    for question in set(scenario.declines) - set(workflow.askers):
        yield f"it declines {question!r}, which no step asks"


def _chain_flaws(blocks: tuple[Block, ...], depth: int, whole: bool) -> Iterator[str]:
    if depth > MAX_DEPTH:
        yield f"its blocks are nested more than {MAX_DEPTH} deep"
    if not blocks:
        yield "a workflow, branch, route or loop is empty"
    if whole and not (isinstance(blocks[0], Step) and isinstance(blocks[-1], Step)):
        yield "a workflow must begin and end with a step"
    is_node = [isinstance(block, Step | Nested) for block in blocks]
    if not whole and not all(is_node):
        yield "a branch, route or loop holds only steps and nested workflows"
    if not all(earlier or later for earlier, later in pairwise(is_node)):
        yield "a step must stand between two parallel, switch or loop blocks"
    for block in blocks:
        if isinstance(block, Parallel) and len(block.branches) < 2:
            yield "a parallel block needs two branches or more"
        for chain in chains(block):
            yield from _chain_flaws(chain, depth + 1, whole=isinstance(block, Nested))


def _workflow_flaws(workflow: Workflow) -> Iterator[str]:
    blocks = list(walk(workflow.blocks))
    steps = [block for block in blocks if isinstance(block, Step)]
    if len(steps) > MAX_STEPS or any(len(step.asks) > MAX_ASKS for step in steps):
        yield f"it has more than {MAX_STEPS} steps, or more than {MAX_ASKS} questions in a step"
    nodes = [block.name for block in blocks if isinstance(block, Step | Nested)]
    for names in (nodes, [question for step in steps for question in step.asks]):
        for name in names:
            if not _NAME.fullmatch(name) or keyword.iskeyword(name):
                yield f"{name[:50]!r} must be a lower-case identifier of at most 40 characters"
            if names.count(name) > 1:
                yield f"the name {name!r} is used twice"
    if steps[0].calls or steps[0].asks:
        yield "the first step makes the token, and may neither call nor ask"
    if steps[-1].asks:
        yield "the last step may not ask, since nothing would act on the answer"
    for step in (step for step in steps if step.breakpoint):
        if len(step.asks) != 1 or len(steps) != len(blocks):
            yield f"{step.name} is a breakpoint, which has one question in a plain chain of steps"
    if workflow.value not in ("", *VALUE_KINDS):
        yield f"the value must be one of {', '.join(VALUE_KINDS)}"
    if sum(isinstance(block, Loop) for block in blocks) > 1:
        yield "a workflow may have only one loop"
    if loop := workflow.loop:
        last = loop.body[-1]
        if not isinstance(last, Step) or last.asks or not 1 <= loop.rounds <= MAX_ROUNDS:
            yield f"a loop has 1 to {MAX_ROUNDS} rounds, and ends with a step that does not ask"
        if any(isinstance(block, Switch) for block in walk(loop.body)):
            yield "a loop may not hold a switch"
    for switch in (block for block in blocks if isinstance(block, Switch)):
        earlier = _steps_before(workflow, Workflow(switch.yes).first.name)
        if not any(switch.question in step.asks for step in earlier):
            yield f"the switch on {switch.question!r} must come after a step that asks it"


def _steps_before(workflow: Workflow, step: str, round_: int = 0) -> list[Step]:
    return [workflow.steps[name] for name, _ in ancestors(dependencies(workflow), (step, round_))]


def _fault_flaws(workflow: Workflow, fault: Fault) -> Iterator[str]:
    if fault.then and fault.kind not in kinds.KILLS:
        yield "takes no `then`; only a kill in a step does"
    counted = fault.kind in kinds.RACES and fault.kind != "conflicting-replies"
    if counted and not 2 <= fault.count <= MAX_RACERS:
        yield f"needs a `count` from 2 to {MAX_RACERS}"
    if fault.count < 0 or not 0 <= fault.jitter_ms <= MAX_JITTER_MS:
        yield f"has a negative `count`, or a `jitter_ms` outside 0 to {MAX_JITTER_MS}"
    places = workflow.askers if fault.place == "question" else workflow.steps
    if (fault.place == "turn" or fault.kind in kinds.ONLY_FOR_AGENTS) and not workflow.turns:
        yield "needs an agent"
    if fault.place == "run":
        if fault.at:
            yield "takes no `at`"
        if "questions" in fault.needs and not workflow.askers:
            yield "needs a question"
        return
    if fault.at not in places:
        yield f"must be `at` one of: {', '.join(places) or 'a question, and none is asked'}"
    step = places[fault.at]
    if (step.name, fault.round) not in dependencies(workflow):
        yield f"is at round {fault.round}, which {step.name} does not have (the first is 0)"
    yield from _placement_flaws(workflow, fault, step)


def _placement_flaws(workflow: Workflow, fault: Fault, step: Step) -> Iterator[str]:
    """Places at which a fault would prove nothing, or would be unfair."""
    earlier = _steps_before(workflow, step.name, fault.round)
    if fault.place == "call" and not step.calls:
        yield f"needs a step that calls, and {step.name} does not"
    if fault.place == "question" and step.breakpoint != (fault.kind == "recover-at-breakpoint"):
        yield "does not fit its question: recover-at-breakpoint is the one fault for a breakpoint"
    if fault.kind == "redeploy-rename" and step not in workflow.blocks:
        yield "needs a question that is in no branch, route, loop or nested workflow"
    if fault.kind == "invalid-state" and step.asks:
        yield "needs a step that does not ask, since an asking step may run again"
    if fault.then and fault.ruins_store and not any(before.calls for before in earlier):
        yield "must come after a call, or a new start would do no harm"
    if fault.then == "copy" and not earlier:
        yield "must come after the first step, or there may be nothing to copy"
    if fault.kind in kinds.FORKS and not (workflow.turns or [*workflow.steps.values()][-1].calls):
        yield "needs a last step that calls, since a fork is judged on requests"
    if fault.kind == "unaddressed-duplicate":
        branches = tuple(block for block in walk(workflow.blocks) if isinstance(block, Parallel))
        if fault.round or fault.at != next(iter(workflow.askers)) or Workflow(branches).askers:
            yield "must be at the first question, with none in parallel branches"
