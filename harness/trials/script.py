"""What the scripted model says in an agent's trial. It decides from the messages alone."""

import re
import secrets

from resume_conformance.harness.mock.model import Conversation, Reply, ToolUse, new_call_id
from resume_conformance.scenarios.graph.agent import ARGUMENT, EDITED, SUB_AGENT, SUCCEEDED, tool_of
from resume_conformance.scenarios.graph.state import Prompt
from resume_conformance.scenarios.graph.workflow import Turn, Workflow

_WHOLE_ORDER = re.compile(rf"(\w+)\|0\|[0-9a-f]{{8}}(?:{EDITED})?")


def results_in(conversation: Conversation) -> dict[str, str]:
    """For each call that has a result, whether it ran. A call with broken arguments is no call."""
    results = {}
    for call in conversation.calls:
        order = _WHOLE_ORDER.fullmatch(str(call.arguments.get(ARGUMENT)))
        if call.id in conversation.results and (order or call.name == SUB_AGENT):
            ran = SUCCEEDED in conversation.results[call.id]
            results[order[1] if order else SUB_AGENT] = SUCCEEDED if ran else "did not run"
    return results


def next_turn(workflow: Workflow, conversation: Conversation) -> Turn:
    """The inner agent is the one that is not offered itself as a tool."""
    inner = any(turn.inner for turn in workflow.turns) and SUB_AGENT not in conversation.tools
    done = results_in(conversation).keys()
    own = (turn for turn in workflow.turns if turn.inner == inner)
    return next(turn for turn in own if not turn.calls or set(turn.calls) - done)


def reply_for(turn: Turn, conversation: Conversation) -> tuple[Reply, str]:
    """The reply, with fresh ids, and the fresh token that is in its arguments."""
    token, done = secrets.token_hex(4), results_in(conversation)
    calls = []
    for call in (call for call in turn.calls if call not in done):
        arguments = {ARGUMENT: str(Prompt(call, 0, token))}
        if call == SUB_AGENT:
            schema = conversation.tools.get(SUB_AGENT, {})
            names = schema.get("required") or list(schema.get("properties", ()))[:1]
            arguments = dict.fromkeys(names, "Please finish the order.")
        calls.append(ToolUse(new_call_id(conversation.api), tool_of(call), arguments))
    return Reply("" if calls else "All done.", tuple(calls)), token
