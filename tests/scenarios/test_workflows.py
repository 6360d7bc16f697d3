import pytest
from hypothesis import given
from hypothesis import strategies as st

from resume_conformance.scenarios.abilities import ABILITIES
from resume_conformance.scenarios.catalog import SCENARIOS, workflows
from resume_conformance.scenarios.generate.strategies import strategies
from resume_conformance.scenarios.graph.links import dependencies, links, route
from resume_conformance.scenarios.needs import needs
from resume_conformance.scenarios.rules import first_flaw
from resume_conformance.scenarios.scenario import Scenario


def test_a_fan_out_joins():
    graph = links(workflows.FAN_OUT)
    assert graph["prepare"].next == ("charge", "ship")
    assert graph["notify"].joins == ("charge", "ship")
    assert not graph["prepare"].chooses


@pytest.mark.parametrize(
    ("workflow", "node", "state", "chosen"),
    [
        (workflows.SWITCH, "question", {"approve_answer": "yes"}, "send"),
        (workflows.SWITCH, "question", {"approve_answer": "no"}, "refund"),
        (workflows.LOOP, "send", {"round": 1}, "charge"),
        (workflows.LOOP, "send", {"round": 2}, "notify"),
    ],
)
def test_the_state_picks_the_next_node(workflow, node, state, chosen):
    assert links(workflow)[node].choose(state) == chosen


def test_loops_are_unrolled_and_nesting_is_flat():
    assert dependencies(workflows.LOOP)["charge", 1] == (("send", 0),)
    assert dependencies(workflows.NESTED)["notify", 0] == (("send", 0),)
    assert [step for step, _ in route(workflows.SWITCH.blocks, {})][2:] == ["refund", "notify"]


def test_every_named_scenario_is_well_formed():
    assert {id_: flaw for id_, s in SCENARIOS.items() if (flaw := first_flaw(s))} == {}


@given(st.data(), st.sets(st.sampled_from(list(ABILITIES))))
def test_generated_scenarios_are_well_formed_and_within_the_abilities(data, abilities):
    scenario = data.draw(st.one_of(strategies(abilities)))
    assert first_flaw(scenario) == ""
    assert abilities.issuperset(needs(scenario))
    assert Scenario.from_data(scenario.to_data()) == scenario
