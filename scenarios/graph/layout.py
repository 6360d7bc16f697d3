"""A workflow as plain data, for a worker that cannot call this package. The JavaScript API's types
describe it: adapters/node/types.d.ts."""

from collections.abc import Sequence
from typing import Any

from resume_conformance.scenarios.graph import agent, state
from resume_conformance.scenarios.graph.links import links
from resume_conformance.scenarios.graph.workflow import (
    Block,
    Data,
    Loop,
    Nested,
    Parallel,
    Step,
    Switch,
    Workflow,
)

_TYPES = {str: "string", int: "number"}


def layout(workflow: Workflow, extra_field: bool) -> Data:
    questions = {
        question: {"prompt": _prompt(workflow, question), "field": state.answer_field(question)}
        for question in workflow.askers
    }
    if workflow.turns:
        fields = {name: {"type": "string"} for name in (agent.ARGUMENT, "call_id")}
        return {"questions": questions, "fields": fields, "agent": _agent(workflow)}
    schema = {
        name: {"type": _TYPES.get(field.type, workflow.value), "default": field.default}
        for name, field in state.fields(workflow, extra_field).items()
    }
    return {"questions": questions, "fields": schema} | _graph(workflow)


def _prompt(workflow: Workflow, question: str) -> str:
    """With a name in braces for each part that the worker fills in."""
    asker = workflow.askers[question]
    round_: Any = "{round}" if asker.name in workflow.looped else 0
    return str(state.Prompt(question, round_, "{token}")) + "|{stamp}" * asker.stamped


def _graph(workflow: Workflow) -> Data:
    edges = links(workflow).values()
    choosers = {link.choice: link.name for link in edges if link.choice}

    def chain(blocks: Sequence[Block]) -> list[Data]:
        return list(map(data, blocks))

    def data(block: Block) -> Data:
        match block:
            case Step():
                flags = {"atOnce": block.at_once, "breakpoint": block.breakpoint}
                return {"type": "step", "asks": block.asks} | _node(block) | flags
            case Nested():
                return {"type": "nested"} | _node(block) | _graph(block.workflow)
            case Parallel():
                branches = list(map(chain, block.branches))
                return {"type": "parallel", "branches": branches, "atRunTime": block.at_run_time}
            case Switch():
                routes = {"yes": chain(block.yes), "no": chain(block.no)}
                return {"type": "switch", "chooser": choosers[block]} | routes
            case Loop():
                return {"type": "loop", "chooser": choosers[block], "body": chain(block.body)}

    return {
        "blocks": chain(workflow.blocks),
        "links": [
            {"name": link.name, "node": data(link.node), "next": link.next, "joins": link.joins}
            | {"chooses": link.chooses, "fansOut": link.fans_out}
            for link in edges
        ],
    }


def _node(node: Step | Nested) -> Data:
    return {"name": node.name, "writes": state.written_fields(Workflow((node,)))}


def _agent(workflow: Workflow) -> Data:
    def tools(inner: bool) -> list[Data]:
        return [
            {"name": name, "needsApproval": name in agent.NEED_APPROVAL}
            | {"description": agent.description_of(name), "result": agent.result_of(name)}
            for name in agent.tools_of(workflow, inner)
        ]

    second = {"name": agent.SUB_AGENT, "description": agent.SUB_AGENT_DESCRIPTION}
    role = "teammate" if agent.hands_off(workflow) else "subAgent"
    return {
        "message": agent.MESSAGE,
        "breakpoint": any(step.breakpoint for step in workflow.steps.values()),
        "mcp": workflow.mcp,
        "tools": tools(False),
        role: second | {"tools": inner} if (inner := tools(True)) else None,
    }
