"""The scripted model calls a tool by the name under which it is offered."""

from types import SimpleNamespace

import pytest

from resume_conformance.harness.trials.script import reply_for
from resume_conformance.scenarios.catalog import SCENARIOS


@pytest.mark.parametrize(
    ("offered", "called"),
    [
        (["mcp_orders_notify", "mcp_orders_charge"], "mcp_orders_charge"),
        (["undo_charge", "charge"], "charge"),
        (["recharge"], "charge"),
    ],
)
def test_a_servers_prefix_is_kept(offered, called):
    request = SimpleNamespace(api="chat", tools=dict.fromkeys(offered), calls=(), results={})
    workflow = SCENARIOS["agent/clean"].workflow
    reply, _ = reply_for(workflow, workflow.turns[0], request)
    assert [call.name for call in reply.calls] == [called]


@pytest.mark.parametrize("scenario", ["agent/sub-agent", "agent/kill-after-handoff"])
def test_a_teams_one_tool_serves_for_both_kinds_of_delegation(scenario):
    tools = {"delegate_task_to_member": {"required": ["member_id", "task"]}}
    request = SimpleNamespace(api="chat", tools=tools, calls=(), results={})
    workflow = SCENARIOS[scenario].workflow
    (call,) = reply_for(workflow, workflow.turns[1], request)[0].calls
    assert (call.name, call.arguments["member_id"]) == ("delegate_task_to_member", "helper")
