"""The recipes that replay an agent from a journal, each with its framework's real model client."""

import asyncio
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import pytest
from proofs.recipes.helpers import calls, finish, run_example, time_out

from resume_conformance.harness.mock.model import Reply

PATH, DONE = Path("runs/order-1"), Reply("DONE")


def recipe_of(name):
    return pytest.importorskip(f"resume_conformance.adapters.{name}")


def autogen_client(model):
    openai = pytest.importorskip("autogen_ext.models.openai")
    return openai.OpenAIChatCompletionClient(model="gpt-4o", base_url=model.url, api_key="none")


def crewai_parts(model, ledger, stream=False):
    crewai = pytest.importorskip("crewai")
    llm = crewai.LLM("gpt-4o", base_url=model.url, api_key="none", stream=stream)
    return {"llm": llm, "pay": pytest.importorskip("crewai.tools").tool("pay")(ledger.pay)}


def llama_index_llm(model):
    openai = pytest.importorskip("llama_index.llms.openai_like")
    kind = {"is_chat_model": True, "is_function_calling_model": True}
    return openai.OpenAILike(model="any", api_base=model.url, api_key="none", **kind)


def autogen(model, ledger, stream):
    settings = {"max_tool_iterations": 5, "model_client_stream": stream}
    saved = recipe_of("autogen.agent_recipe").SavedAgent
    agent = saved(PATH, "clerk", autogen_client(model), [ledger.pay], **settings)
    return SimpleNamespace(start=agent.say, recover=agent.recover)


def autogen_team(model, ledger, stream):
    recipe = recipe_of("autogen.recipe")
    from autogen_agentchat import agents, conditions, messages, teams

    settings = {"tools": [ledger.pay], "max_tool_iterations": 5, "model_client_stream": stream}
    clerk = agents.AssistantAgent("clerk", autogen_client(model), **settings)
    team = teams.Swarm([clerk], termination_condition=conditions.TextMentionTermination("DONE"))
    saved = recipe.SavedTeam(team, [clerk], PATH)
    return SimpleNamespace(
        start=lambda text: saved.start(messages.TextMessage(source="user", content=text)),
        recover=saved.recover,
    )


def crewai(model, ledger, stream):
    recipe, parts = recipe_of("crewai.agent_recipe"), crewai_parts(model, ledger, stream)
    who = {"role": "Clerk", "goal": "Pay", "backstory": "A clerk."}
    return recipe.SavedKickoff(recipe.Agent(**who, llm=parts["llm"], tools=[parts["pay"]]), PATH)


def llama_index(model, ledger, stream):
    saved = recipe_of("llama_index.agent_recipe").SavedAgent
    agent = saved(llm=llama_index_llm(model), tools=[ledger.pay], path=PATH, streaming=stream)
    return SimpleNamespace(start=agent.say, recover=agent.recover)


@pytest.fixture(params=[autogen, autogen_team, crewai, llama_index])
def agent(request, model, ledger):
    """Builds the agent anew, as another process would."""
    request.param(model, ledger, False)  # It skips here, and not in a fork.
    return lambda stream=False: request.param(model, ledger, stream)


def test_autogens_example(model, ledger):
    model.script = [calls("pay", "17")]
    run_example(recipe_of("autogen.agent_recipe"), client=autogen_client(model), pay=ledger.pay)
    assert ledger.paid == ["17"]


def test_crewais_example(model, ledger):
    model.script = [calls("pay", "17")]
    run_example(recipe_of("crewai.agent_recipe"), **crewai_parts(model, ledger))
    assert ledger.paid == ["17"]


def test_llama_indexs_example(model, ledger):
    model.script = [calls("pay", "17")]
    run_example(recipe_of("llama_index.agent_recipe"), llm=llama_index_llm(model), pay=ledger.pay)
    assert ledger.paid == ["17"]


def test_a_start_that_is_given_twice_runs_once(agent, model, ledger):
    model.script = lambda asked: calls("pay", "1") if asked.turns % 2 == 0 else DONE
    finish(agent().start("Pay."))
    finish(agent().start("Pay."))
    assert (ledger.paid, len(model.requests)) == (["1"], 2)


@pytest.mark.parametrize("stream", [False, True])
def test_an_answer_at_the_token_limit_is_asked_for_again(agent, model, ledger, stream):
    model.script = [calls("pay", "1042-and-more-text", at_limit=True)]
    with pytest.raises(Exception, match="cut short"):
        finish(agent(stream).start("Pay."))
    model.script = [calls("pay", "1042-and-more-text")]
    finish(agent(stream).recover())
    assert ledger.paid == ["1042-and-more-text"]


def test_a_call_in_doubt_stops_the_run_and_only_it_is_repeated(agent, model, ledger):
    def script(asked):
        ledger.fail_once = time_out if asked.turns == 1 else None
        return calls("pay", str(asked.turns)) if asked.turns < 2 else DONE

    model.script = script
    with pytest.raises(Exception, match="no response"):
        finish(agent().start("Pay."))
    assert len(model.requests) == 2
    finish(agent().recover())
    assert (ledger.paid, len(model.requests)) == (["0", "1", "1"], 3)


def test_the_model_hears_of_another_error_and_a_replay_does_not_repeat_it(agent, model, ledger):
    model.script, ledger.fail_once = [calls("pay", "1")], lambda: int("declined")
    finish(agent().start("Pay."))
    finish(agent().recover())
    assert ledger.paid == ["1"]
    assert "declined" in str(model.requests[-1])


@pytest.mark.parametrize("build", [autogen, llama_index])
def test_a_conversation_tells_a_retry_by_its_id(build, model, ledger):
    for text, id_ in [("a", UUID(int=1)), ("a", 0), ("a", UUID(int=1)), ("b", None), ("b", None)]:
        asyncio.run(build(model, ledger, False).start(text, id_))
    said = [m["content"] for m in model.requests[-1]["messages"] if m["role"] == "user"]
    assert (said, len(model.requests)) == (["a", "a", "b"], 3)


def test_a_misspelt_needs_approval_raises(model, ledger):
    saved = recipe_of("llama_index.agent_recipe").SavedAgent
    agent = saved(llm=llama_index_llm(model), tools=[ledger.pay], path=PATH, needs_approval={"Pay"})
    with pytest.raises(ValueError, match="names no tool: Pay"):
        asyncio.run(agent.say("Pay."))
