"""A workflow as a GraphFlow, whose edges decide who speaks next."""

from collections.abc import Collection, Mapping
from functools import partial
from itertools import pairwise
from typing import cast

from autogen_agentchat.base import Team
from autogen_agentchat.conditions import HandoffTermination
from autogen_agentchat.messages import BaseChatMessage
from autogen_agentchat.teams import DiGraphBuilder, GraphFlow

from resume_conformance import Ability, Link, Run, Step
from resume_conformance.adapters.autogen.agents import USER, Messages, state_in, step_agents
from resume_conformance.adapters.autogen.turns import TurnByTurn


class GraphFlowAdapter(TurnByTurn):
    supports: Collection[Ability] = (
        "questions-in-one-step",
        "parallel",
        "switch",
        "loop",
        "typed-state",
        "kill-in-step",
        "changing-question",
        "renamed-step",
    )
    lacks: Mapping[Ability, str] = {
        **TurnByTurn.lacks,
        "parallel-questions": "a handoff stops the whole GraphFlow and the next run starts every "
        "ready agent, so a branch cannot wait for an answer of its own",
        "nested": "a GraphFlow takes no team as a participant; autogen/team has sub-workflows",
        "unaddressed-reply": "a GraphFlow ignores a reply's target, so there is no second form",
    }

    def team(self, run: Run, messages: Messages) -> Team:
        links = run.links()
        builder = DiGraphBuilder()
        order, tails = list(links), {}
        for link in links.values():
            agents = step_agents(run, messages, cast(Step, link.node), lambda state: None)
            for agent in agents:
                builder.add_node(agent)
            for asker, taker in pairwise(agents):
                builder.add_edge(asker, taker)
            tails[link.name] = agents[-1]
        for link in links.values():
            for name in link.next:
                loops_back = order.index(name) <= order.index(link.name)
                ways_in = sum(name in other.next for other in links.values())
                routes_meet = ways_in > 1 and not links[name].joins
                builder.add_edge(
                    tails[link.name],
                    name,
                    condition=partial(_chooses, link, name) if link.chooses else None,
                    activation_group="next_round" if loops_back else None,
                    activation_condition="any" if routes_meet else "all",
                )
        return GraphFlow(
            builder.get_participants(),
            builder.build(),
            termination_condition=HandoffTermination(USER),
            max_turns=1,
            custom_message_types=messages.types,
        )


def _chooses(link: Link, name: str, message: BaseChatMessage) -> bool:
    return link.choose(state_in(message)) == name
