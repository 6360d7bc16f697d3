"""The abilities that a scenario needs from a target."""

from collections.abc import Iterator

from resume_conformance.scenarios.abilities import Ability
from resume_conformance.scenarios.faults import KINDS
from resume_conformance.scenarios.graph.agent import hands_off
from resume_conformance.scenarios.graph.workflow import (
    Loop,
    Nested,
    Parallel,
    Step,
    Switch,
    Workflow,
    walk,
)
from resume_conformance.scenarios.scenario import Scenario


def needs(scenario: Scenario) -> list[Ability]:
    """The workflow's needs come first, so that the most basic lack is the one reported."""
    found = list(_shape_needs(scenario.workflow))
    for fault in scenario.faults:
        found += fault.needs
        if scenario.kind == "agent" and KINDS[fault.kind].group == "reply":
            found.append("repeated-replies")
    return list(dict.fromkeys(found))


def _shape_needs(workflow: Workflow) -> Iterator[Ability]:
    if workflow.askers:
        yield "questions"
    if any(step.breakpoint for step in workflow.steps.values()):
        yield "breakpoint"
    if any(step.stamped for step in workflow.steps.values()):
        yield "changing-question"
    if any(turn.inner for turn in workflow.turns):
        yield "handoff" if hands_off(workflow) else "sub-agent"
    if workflow.mcp:
        yield "mcp"
    # Every agent runs several calls of one turn, so its shape asks for nothing more.
    for block in () if workflow.turns else walk(workflow.blocks):
        match block:
            case Step(asks=(_, _, *_)):
                yield "questions-at-once" if block.at_once else "questions-in-one-step"
            case Nested():
                yield "nested"
            case Switch():
                yield "switch"
            case Loop():
                yield "loop"
            case Parallel():
                yield "parallel"
                if block.at_run_time:
                    yield "dynamic-fan-out"
                if Workflow((block,)).askers:
                    yield "parallel-questions"
