"""AutoGen's team recipe with real `AssistantAgent`s, on uses that the scenarios lack."""

import asyncio
from pathlib import Path

import pytest

pytest.importorskip("autogen_ext.models.openai")
from autogen_agentchat import conditions, messages, teams
from autogen_agentchat.agents import AssistantAgent
from autogen_ext.models.openai import OpenAIChatCompletionClient
from proofs.recipes.helpers import calls, run_example, time_out

from resume_conformance.adapters.autogen import recipe
from resume_conformance.harness.mock.model import Reply, ToolUse

TASK = messages.TextMessage(source="user", content="Pay.")
ASKS = Reply(calls=(ToolUse("", "transfer_to_user", {}),))


def client(model):
    return OpenAIChatCompletionClient(model="gpt-4o", base_url=model.url, api_key="none")


def saved(kind, agents, **how):
    return recipe.SavedTeam(kind(agents, **how), agents, Path("order-1.json"))


def test_the_example(model, ledger):
    model.script = [ASKS, calls("pay", "17")]
    clerk = AssistantAgent("clerk", client(model), tools=[ledger.pay], handoffs=["user"])
    run_example(recipe, **vars(conditions) | vars(messages) | vars(teams), clerk=clerk)
    assert ledger.paid == ["17"]


def test_an_answer_that_the_team_refuses_is_not_kept(model):
    model.script = [ASKS]
    stop = conditions.HandoffTermination("user") | conditions.TextMentionTermination("DONE")
    clerk = AssistantAgent("clerk", client(model), handoffs=["user"])
    team = saved(teams.Swarm, [clerk], termination_condition=stop)

    async def answer_badly_and_well():
        question = await team.start(TASK)
        with pytest.raises(ValueError, match="handoff target"):
            await team.answer(question.id, TASK)
        yes = messages.HandoffMessage(source="user", target="clerk", content="yes")
        return await team.answer(question.id, yes)

    assert asyncio.run(answer_badly_and_well()).content == "DONE"


@pytest.mark.parametrize(
    ("how", "turns"),
    [
        ({"max_turns": 2}, 2),
        ({"termination_condition": conditions.MaxMessageTermination(4)}, 3),
        ({"termination_condition": conditions.MaxMessageTermination(4), "max_turns": 1}, 3),
    ],
)
def test_a_limit_ends_the_run_and_feedback_begins_the_next(model, how, turns):
    team = saved(teams.RoundRobinGroupChat, [AssistantAgent("clerk", client(model))], **how)

    async def run_twice():
        last = await team.start(TASK)
        await team.answer(last.id, TASK)
        with pytest.raises(recipe.QuestionNotOpen):
            await team.answer(last.id, TASK)

    asyncio.run(run_twice())
    assert len(model.requests) == 2 * turns


def test_a_selector_keeps_its_choice_across_a_kill(model, ledger):
    picks = iter(["first", "second"])
    model.script = lambda asked: calls("pay", "1") if asked.tools else Reply(next(picks))

    def team():
        agents = [AssistantAgent(n, client(model), tools=[ledger.pay]) for n in ("first", "second")]
        stop = conditions.FunctionCallTermination("pay")
        how = {"model_client": client(model), "termination_condition": stop}
        return saved(teams.SelectorGroupChat, agents, **how)

    ledger.killed_in(lambda: team().start(TASK))
    assert asyncio.run(team().recover()).source == "first"
    assert len(model.requests) == 2


def test_a_model_that_repeats_its_finished_call_after_a_crash_is_told_so(model, ledger):
    def team():
        clerk = AssistantAgent("clerk", client(model), tools=[ledger.pay], max_tool_iterations=5)
        return saved(teams.Swarm, [clerk], max_turns=1)

    model.script = [calls("pay", "1"), calls("pay", "1", at_limit=True)]
    with pytest.raises(RuntimeError, match="cut short"):
        asyncio.run(team().start(TASK))
    model.script = [calls("pay", "1")] * 2
    asyncio.run(team().recover())
    assert ledger.paid == ["1"]
    assert "you have just made this call" in str(model.requests[-1])


def test_one_team_object_recovers_from_its_own_exception(model, ledger):
    model.script, ledger.fail_once = [calls("pay", "1")], time_out
    clerk = AssistantAgent("clerk", client(model), tools=[ledger.pay])
    team = saved(teams.Swarm, [clerk], termination_condition=conditions.MaxMessageTermination(3))

    async def fail_and_recover():
        with pytest.raises(RuntimeError, match="no response"):
            await team.start(TASK)
        return await team.recover()

    assert asyncio.run(fail_and_recover()).content == "DONE"
    assert len(model.requests) == 2


def test_an_agent_that_is_left_out_raises(model):
    team = teams.Swarm([AssistantAgent("clerk", client(model))])
    with pytest.raises(ValueError, match="clerk must be in `agents`"):
        recipe.SavedTeam(team, [], Path("order-1.json"))
