"""A team whose agents hand off to each other: a Swarm, unless the workflow has sub-workflows."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias, cast

from autogen_agentchat.base import ChatAgent, Team, TerminationCondition
from autogen_agentchat.conditions import (
    FunctionalTermination,
    HandoffTermination,
    SourceMatchTermination,
)
from autogen_agentchat.messages import BaseAgentEvent, BaseChatMessage, HandoffMessage
from autogen_agentchat.teams import RoundRobinGroupChat, SelectorGroupChat, Swarm

from resume_conformance import Ability, Link, Nested, Run, Step
from resume_conformance.adapters.autogen.agents import (
    USER,
    Messages,
    Route,
    agent_names,
    step_agents,
)
from resume_conformance.adapters.autogen.turns import TurnByTurn

Thread: TypeAlias = Sequence[BaseAgentEvent | BaseChatMessage]

_ONE_SPEAKER = "a Swarm has one speaker at a time; autogen/graph-flow has branches"


class HandoffAdapter(TurnByTurn):
    supports: Collection[Ability] = (
        "questions-in-one-step",
        "switch",
        "loop",
        "nested",
        "typed-state",
        "kill-in-step",
        "changing-question",
        "renamed-step",
    )
    lacks: Mapping[Ability, str] = {
        **TurnByTurn.lacks,
        "parallel": _ONE_SPEAKER,
        "parallel-questions": _ONE_SPEAKER,
        "unaddressed-reply": "a Swarm that waits for the user takes only a HandoffMessage",
    }

    def team(self, run: Run, messages: Messages) -> Team:
        last_step = list(run.steps().values())[-1]
        stop = HandoffTermination(USER) | SourceMatchTermination(agent_names(last_step)[-1:])
        members = _members(run, messages, run.links(), lambda state: None)
        agents = [member for member in members if isinstance(member, ChatAgent)]
        if len(agents) < len(members):
            return _team_of_teams(
                run, "workflow", run.links(), members, messages, stop, max_turns=1
            )
        return Swarm(
            agents, termination_condition=stop, max_turns=1, custom_message_types=messages.types
        )


def _members(
    run: Run, messages: Messages, links: Mapping[str, Link], leave: Route
) -> list[ChatAgent | Team]:
    """One workflow's participants. `leave` is where its last step hands off to."""

    def after(link: Link, state: Mapping[str, Any]) -> str | None:
        if not link.next:
            return leave(state)
        return next(iter(run.steps(links[link.choose(state)].node)))

    members: list[ChatAgent | Team] = []
    for link in links.values():
        node, route = link.node, partial(after, link)
        if isinstance(node, Step):
            members += step_agents(run, messages, node, route)
        else:
            inner_links = run.links(node.workflow)
            inner = _members(run, messages, inner_links, route)
            stop = _handoff_out_of(run, node)
            members.append(_team_of_teams(run, node.name, inner_links, inner, messages, stop))
    return members


def _team_of_teams(
    run: Run,
    name: str,
    links: Mapping[str, Link],
    members: list[ChatAgent | Team],
    messages: Messages,
    stop: TerminationCondition,
    max_turns: int | None = None,
) -> Team:
    """A Swarm takes no team as a participant, so a selector follows the handoffs instead."""
    settings: dict[str, Any] = {
        "name": name,
        "termination_condition": stop,
        "max_turns": max_turns,
        "custom_message_types": messages.types,
    }
    if len(members) == 1:
        return RoundRobinGroupChat(members, **settings)
    holders = {
        agent: link.name
        for link in links.values()
        if isinstance(link.node, Nested)
        for agent in _agents_in(run, link.node)
    }

    def speaker(thread: Thread) -> str:
        target = _last_target(thread) or members[0].name
        return holders.get(target, target)

    # The model is consulted only when the function names nobody.
    return SelectorGroupChat(members, cast(Any, None), selector_func=speaker, **settings)


def _handoff_out_of(run: Run, nested: Nested) -> TerminationCondition:
    inside = _agents_in(run, nested)
    return FunctionalTermination(lambda said: _last_target(said) not in inside)


def _agents_in(run: Run, nested: Nested) -> set[str]:
    return {name for step in run.steps(nested).values() for name in agent_names(step)}


def _last_target(thread: Thread) -> str | None:
    return next((m.target for m in reversed(thread) if isinstance(m, HandoffMessage)), None)
