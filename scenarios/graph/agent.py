"""An agent as a workflow: each turn of the model is a step, and so is each tool call.

A call is named after its tool, as `send` or `send_a`. Its one argument is a `Prompt`, which names
the call and holds the turn's token. A call that needs approval follows a step that asks for it.
"""

from collections.abc import Iterable

from resume_conformance.scenarios.graph.workflow import Block, Parallel, Step, Turn, Workflow

MESSAGE = "Please deal with my order."
NEW_MESSAGE = "Are you still there? Please go on."
SUB_AGENT = "helper"
SUB_AGENT_DESCRIPTION = "Finishes an order."
# A call of this name gives the conversation to the second agent, through the framework's own tool.
HANDOFF = "handoff"
DELEGATIONS = (SUB_AGENT, HANDOFF)
ARGUMENT = "order"
NEED_APPROVAL = ("send", "refund")
# An answer that changes the arguments adds this to the token.
EDITED = "-edited"
# How a call's result is known in a later request, whatever a framework wraps it in.
SUCCEEDED = "succeeded"


def tool_of(call: str) -> str:
    return call.partition("_")[0]


def tools_of(workflow: Workflow, inner: bool) -> list[str]:
    """The tools of the agent, or of the second one."""
    calls = (call for turn in workflow.turns if turn.inner == inner for call in turn.calls)
    return [tool for tool in dict.fromkeys(map(tool_of, calls)) if tool not in DELEGATIONS]


def hands_off(workflow: Workflow) -> bool:
    return any(HANDOFF in turn.calls for turn in workflow.turns)


def description_of(tool: str) -> str:
    return f"Does the {tool} for an order."


def result_of(tool: str) -> str:
    return f"{tool} {SUCCEEDED}"


def agent_workflow(turns: Iterable[Turn], breakpoint: bool = False) -> Workflow:
    script = tuple(turns)
    blocks: list[Block] = []
    for turn in script:
        branches = tuple(_steps(c, breakpoint) for c in turn.calls if c not in DELEGATIONS)
        blocks.append(Step(turn.name))
        blocks += [Parallel(branches)] if len(branches) > 1 else sum(branches, ())
    return Workflow(tuple(blocks), turns=script)


def _steps(call: str, breakpoint: bool) -> tuple[Step, ...]:
    ask, act = Step(f"ask_{call}", asks=(call,), breakpoint=breakpoint), Step(call, calls=True)
    return (ask, act) if tool_of(call) in NEED_APPROVAL else (act,)
