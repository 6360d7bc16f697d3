"""Which trials xdist's workers are sent."""

from types import SimpleNamespace

import pytest

from resume_conformance.harness.plugin.scheduling import ByFramework


class Node:
    shutting_down = False
    gateway = SimpleNamespace(id="gw")

    def __init__(self):
        self.sent = []
        self.send_runtest_some = self.sent.append


@pytest.mark.parametrize(
    ("frameworks", "expected"),
    [("aabbbccccc", ["aa", "bbb"]), ("aaaaaa", ["aaa", "aaa"]), ("abbccc", ["ab", "bc"])],
)
def test_a_worker_gets_one_framework_but_never_too_few_trials(frameworks, expected):
    config = SimpleNamespace(getvalue=lambda name: ["2*popen"], getoption=lambda name: None)
    scheduler, nodes = ByFramework(config), [Node(), Node()]
    ids = [f"resume-conformance::{name}/x::linear/{n}" for n, name in enumerate(frameworks)]
    for node in nodes:
        scheduler.add_node(node)
        scheduler.add_node_collection(node, ids)
    scheduler.schedule()
    assert ["".join(frameworks[n] for n in node.sent[0]) for node in nodes] == expected
