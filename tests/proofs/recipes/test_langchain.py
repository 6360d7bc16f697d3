"""LangChain's recipe with its real model client, on uses that the scenarios lack."""

import sqlite3
import uuid

import pytest

pytest.importorskip("langchain_openai")
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.agents.structured_output import ToolStrategy
from langchain.tools import tool
from langchain_core.messages import AIMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from proofs.recipes.helpers import calls, run_example
from pydantic import BaseModel

from resume_conformance.adapters.langchain import recipe
from resume_conformance.adapters.langgraph.recipe import whole_answer

YES, NO = [{"type": "approve"}], [{"type": "reject"}]


def saver():
    return SqliteSaver(sqlite3.connect("threads.db", check_same_thread=False))


def chat(model, **how):
    return ChatOpenAI(model="any", base_url=model.url, api_key="none", **how)


@pytest.fixture
def thread_of(model, ledger):
    def build(*middleware, client=None, **how):
        middleware = [*middleware, recipe.whole_answers_only]
        tools, how = [tool(ledger.pay)], how | {"middleware": middleware, "checkpointer": saver()}
        return recipe.Thread(create_agent(chat(model, **client or {}), tools, **how), "order-1")

    return build


def test_the_example(model, ledger):
    model.script = [calls("pay", "17")]
    names = {"create_agent": create_agent, "HumanInTheLoopMiddleware": HumanInTheLoopMiddleware}
    run_example(recipe, **names, model=chat(model), pay=tool(ledger.pay), saver=saver())
    assert ledger.paid == ["17"]


@pytest.mark.parametrize("streaming", [False, True])
@pytest.mark.parametrize("use_responses_api", [False, True])
def test_an_answer_at_the_token_limit_is_asked_for_again(
    model, ledger, thread_of, streaming, use_responses_api
):
    thread = thread_of(client={"streaming": streaming, "use_responses_api": use_responses_api})
    model.script = [calls("pay", "1042-and-more-text", at_limit=True)]
    with pytest.raises(ConnectionError, match="cut short"):
        thread.say("Pay.")
    model.script = [calls("pay", "1042-and-more-text")]
    thread.recover()
    assert ledger.paid == ["1042-and-more-text"]


@pytest.mark.parametrize(
    ("name", "whole", "cut"),
    [("stop_reason", "tool_use", "max_tokens"), ("finish_reason", "STOP", "MAX_TOKENS")],
)
def test_other_providers_reasons(name, whole, cut):
    call = {"name": "pay", "args": {}, "id": "1"}
    assert whole_answer(AIMessage("", tool_calls=[call], response_metadata={name: whole}))
    assert whole_answer(AIMessage("Only text", response_metadata={name: cut}))
    with pytest.raises(ConnectionError):
        whole_answer(AIMessage("", tool_calls=[call], response_metadata={name: cut}))


def test_a_message_that_is_sent_again_is_said_once(thread_of):
    thread = thread_of()
    for text, id_ in [("a", None), ("a", None), ("b", "1"), ("b", "2"), ("b", "1"), ("a", None)]:
        said = [m.content for m in thread.say(text, id_)["messages"] if m.type == "human"]
    assert said == ["a", "b", "b", "a"]


def test_per_call_approvals_outlive_a_kill_in_the_tool(model, ledger, thread_of):
    model.script = [calls("pay", "1", "2")]
    review = HumanInTheLoopMiddleware({"pay": True}, interrupt_mode="per_call")
    asked = {i.value["args"]["order"]: i.id for i in thread_of(review).say("Pay.")["__interrupt__"]}
    ledger.killed_in(lambda: thread_of(review).decide({asked["1"]: YES, asked["2"]: NO}))
    with pytest.raises(recipe.Refused):
        thread_of(review).decide({asked["1"]: NO})
    assert thread_of(review).recover()["messages"][-1].content == "DONE"
    assert ledger.paid == ["1", "1"]  # The call that was cut short, and its one repeat.


BAD = [[], YES * 2, *([{"type": kind}] for kind in ("yes", "edit", "respond"))]
BAD += [[{"type": "edit", "edited_action": {"name": "pay", "args": args}}] for args in ("{}", None)]


@pytest.mark.parametrize("bad", BAD)
def test_a_decision_that_does_not_fit_leaves_the_thread_usable(model, ledger, thread_of, bad):
    model.script = [calls("pay", "1")]
    thread = thread_of(HumanInTheLoopMiddleware({"pay": True}))
    (request,) = thread.say("Pay.")["__interrupt__"]
    with pytest.raises(recipe.Refused):
        thread.decide({request.id: bad})
    thread.decide({request.id: YES})
    assert ledger.paid == ["1"]


def test_a_new_message_does_not_pass_a_breakpoint(model, ledger, thread_of):
    model.script = [calls("pay", "1")]
    thread = thread_of(interrupt_before=["tools"])
    stop = thread.say("Pay.")["__breakpoint__"]
    with pytest.raises(recipe.Refused):
        thread.say("Well?")
    assert ledger.paid == []
    thread.release(stop)
    assert ledger.paid == ["1"]


def test_structured_output(model, thread_of):
    class Receipt(BaseModel):
        order: str

    model.script = [calls("Receipt", "1")]
    result = thread_of(response_format=ToolStrategy(Receipt)).say("Pay.")
    assert result["structured_response"].order == "1"


def test_a_message_id_need_not_be_text(thread_of):
    thread = thread_of()
    assert thread.say("Pay.", uuid.UUID(int=1)) == thread.say("Pay.", uuid.UUID(int=1))


def test_an_edit_is_what_runs(model, ledger, thread_of):
    model.script = [calls("pay", "1")]
    thread = thread_of(HumanInTheLoopMiddleware({"pay": True}))
    (request,) = thread.say("Pay.")["__interrupt__"]
    edit = {"type": "edit", "edited_action": {"name": "pay", "args": {"order": "2"}}}
    thread.decide({request.id: [edit]})
    assert ledger.paid == ["2"]
