"""What the named scenarios leave out: shapes inside each other, and where the backend listens."""

import socket
from importlib.util import find_spec

import pytest
from support import command, verdicts_in

from resume_conformance.harness.explore.saved import save_scenario
from resume_conformance.scenarios.graph.workflow import Loop, Nested, Parallel, Step, Workflow
from resume_conformance.scenarios.scenario import Scenario


@pytest.mark.skipif(not find_spec("agent_framework"), reason="Agent Framework is not installed")
def test_a_join_in_a_loop_takes_each_field_from_this_round(tmp_path):
    branches = Parallel(((Step("left", asks=("left",)),), (Step("right", asks=("right",)),)))
    join = Nested("join", Workflow((Step("gather", calls=True),)))
    body = Nested("body", Workflow((Step("split"), branches, join, Step("close"))))
    loop = Loop((body, Step("count")), rounds=2)
    workflow = Workflow((Step("begin"), loop, Step("end", calls=True)))
    save_scenario(Scenario("mixed/join", "No fault.", workflow, (), ("PC",)), tmp_path / "s.json")

    done = command("replay", "s.json", "--target", "agent-framework/file", cwd=tmp_path)

    assert list(verdicts_in(tmp_path).values()) == [{"PC": "pass", "LV": "pass"}], done.output


def test_the_backend_listens_on_one_loopback_address_until_it_is_stopped(tmp_path):
    module = pytest.importorskip("resume_conformance.adapters.agent_framework.durable_task")
    with module.DurableTaskAdapter().serve(tmp_path) as server:
        host, port = server["address"].split(":")
        socket.create_connection((host, int(port))).close()
        # A server on every interface would have taken this address too.
        with socket.socket() as neighbour:
            neighbour.bind(("127.0.0.2", int(port)))
    assert host == "127.0.0.1"
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection((host, int(port)))
