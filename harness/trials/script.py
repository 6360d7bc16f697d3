"""What the scripted model says in an agent's trial. It decides from the messages alone."""

import re
import secrets
from typing import Any

from resume_conformance.harness.mock.model import Conversation, Reply, ToolUse, new_call_id
from resume_conformance.scenarios.graph.agent import (
    ARGUMENT,
    DELEGATIONS,
    EDITED,
    HANDOFF,
    SUB_AGENT,
    SUCCEEDED,
    hands_off,
    tool_of,
    tools_of,
)
from resume_conformance.scenarios.graph.state import Prompt
from resume_conformance.scenarios.graph.workflow import Turn, Workflow

_WHOLE_ORDER = re.compile(rf"(\w+)\|0\|[0-9a-f]{{8}}(?:{EDITED})?")
# As in transfer_to_agent, handoff_to_agent, delegate_task_to_member and agent-helper.
_DELEGATING_TOOL = re.compile(f"handoff|transfer_to|delegate_|.*{SUB_AGENT}$")
_NAMES_AGENT = re.compile("agent|member|coworker")
_REQUEST = "Please finish the order."
# Some frameworks ask an agent for its last words once it has handed off. They are no step.
HANDED_OFF = Reply("I have handed it over.")


def results_in(workflow: Workflow, conversation: Conversation) -> dict[str, str]:
    """For each call that has a result, whether it ran. A call with broken arguments is no call."""
    results, delegation = {}, HANDOFF if hands_off(workflow) else SUB_AGENT
    for call in conversation.calls:
        order = _WHOLE_ORDER.fullmatch(str(call.arguments.get(ARGUMENT)))
        name = order[1] if order else delegation
        if call.id in conversation.results and (order or _DELEGATING_TOOL.match(call.name)):
            ran = name == HANDOFF or SUCCEEDED in conversation.results[call.id]
            results[name] = SUCCEEDED if ran else "did not run"
    return results


def next_turn(workflow: Workflow, conversation: Conversation) -> Turn | None:
    """The second agent is known by its tools. One that has handed off has no turn left."""
    inner = any(tool in conversation.tools for tool in tools_of(workflow, inner=True))
    done = results_in(workflow, conversation).keys()
    own = (turn for turn in workflow.turns if turn.inner == inner)
    return next((turn for turn in own if not turn.calls or set(turn.calls) - done), None)


def reply_for(
    workflow: Workflow, turn: Turn, conversation: Conversation, invalid: bool = False
) -> tuple[Reply, str]:
    """The reply, with fresh ids, and the fresh token that is in its arguments."""
    token, done = secrets.token_hex(4), results_in(workflow, conversation)
    calls = []
    for call in (call for call in turn.calls if call not in done):
        if call in DELEGATIONS:
            tool, arguments = _delegation(call, conversation)
        else:
            order = ["not", "text"] if invalid else str(Prompt(call, 0, token))
            tool, arguments = _offered_as(tool_of(call), conversation), {ARGUMENT: order}
        calls.append(ToolUse(new_call_id(conversation.api), tool, arguments))
    return Reply("" if calls else "All done.", tuple(calls)), token


def _offered_as(tool: str, conversation: Conversation) -> str:
    """An MCP client may put its server's name in front of a tool's."""
    prefixed = (name for name in conversation.tools if name.endswith(f"_{tool}"))
    return tool if tool in conversation.tools else next(prefixed, tool)


def _delegation(call: str, conversation: Conversation) -> tuple[str, dict[str, Any]]:
    """The framework makes this tool, so its schema says which arguments it takes."""
    tool = next(filter(_DELEGATING_TOOL.match, conversation.tools), call)
    schema = conversation.tools.get(tool, {})
    names = schema.get("required", ())
    if call == SUB_AGENT and not names:
        names = list(schema.get("properties", ()))[:1]
    return tool, {name: SUB_AGENT if _NAMES_AGENT.search(name) else _REQUEST for name in names}
