"""The scripted model calls a tool by the name under which it is offered."""

from types import SimpleNamespace

import pytest

from resume_conformance.harness.trials.script import reply_for
from resume_conformance.scenarios.graph.workflow import Turn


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
    reply, _ = reply_for(Turn("turn1", ("charge",)), request)
    assert [call.name for call in reply.calls] == [called]
