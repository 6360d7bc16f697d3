"""What the named scenarios leave out: handoffs between teams inside teams."""

from importlib.util import find_spec

import pytest
from support import command, verdicts_in

from resume_conformance.harness.explore.saved import save_scenario
from resume_conformance.scenarios.graph.workflow import Loop, Nested, Step, Switch, Workflow
from resume_conformance.scenarios.scenario import Scenario

pytestmark = pytest.mark.skipif(not find_spec("autogen_agentchat"), reason="needs AutoGen")

ALONE = Nested("alone", Workflow((Step("refund", calls=True),)))
ROUTES = Switch("approve", (Step("send", calls=True),), (ALONE,))
REVIEW = Nested("review", Workflow((Step("ask", asks=("approve",)), ROUTES, Step("close"))))
# An agent that hands off to itself is sent no message, and must remember the state.
SOLO = Loop((Step("charge", calls=True),), rounds=3)


def test_a_route_into_an_inner_team_and_an_agent_that_follows_itself(tmp_path):
    workflow = Workflow((Step("user"), SOLO, REVIEW, Step("notify", calls=True)))
    scenario = Scenario("mixed/teams", "A no.", workflow, (), ("PC", "EO"), declines=("approve",))
    save_scenario(scenario, tmp_path / "teams.json")

    done = command("replay", "teams.json", "--target", "autogen/team", cwd=tmp_path)

    [verdicts] = verdicts_in(tmp_path).values()
    assert verdicts == {"PC": "pass", "EO": "pass", "LV": "pass"}, done.output
