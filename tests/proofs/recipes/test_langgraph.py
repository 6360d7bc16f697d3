"""LangGraph's recipe, on uses from its docs that the scenarios lack."""

import asyncio
import operator
import sqlite3
import time
import uuid
from pathlib import Path
from typing import Annotated, TypedDict

import pytest

pytest.importorskip("langgraph")
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.func import entrypoint, task
from langgraph.graph import START, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, RetryPolicy, Send, interrupt
from proofs.recipes.helpers import finish, run_example, time_out
from pydantic import BaseModel, ValidationError

from resume_conformance.adapters.langgraph import recipe
from resume_conformance.adapters.langgraph.recipe import QuestionNotOpen, Refused, Thread


class State(TypedDict, total=False):
    order: str
    log: Annotated[list, operator.add]


class Order(BaseModel):
    order: str = ""


def saver():
    return SqliteSaver(sqlite3.connect("threads.db", check_same_thread=False))


def builder_of(state=State, **nodes):
    return StateGraph(state).add_sequence([*nodes.items()]).add_edge(START, next(iter(nodes)))


def thread_of(how=None, **nodes):
    return Thread(builder_of(**nodes).compile(checkpointer=saver(), **how or {}), "order-1")


def nothing(state):
    return {}


def ask(state):
    interrupt({"asked_at": time.time()})


@pytest.fixture
def pay(ledger):
    return lambda state: ledger.pay(dict(state)["order"]) and {}


def test_the_example(ledger, pay):
    names = {"StateGraph": StateGraph, "START": START, "State": Order}
    run_example(recipe, **names, ask=ask, pay=pay, saver=saver())
    assert ledger.paid == ["17"]


def test_a_start_runs_once_and_a_later_run_needs_an_id(ledger, pay):
    thread = thread_of(pay=pay)
    assert thread.start({"order": "1"}) == thread.start({"order": "1"})
    with pytest.raises(Refused, match="request_id"):
        thread.start({"order": "2"})
    for order in "2332":
        thread.start({"order": order}, request_id=order)
    assert ledger.paid == ["1", "2", "3"]


def test_a_later_run_does_not_drop_an_open_question(ledger, pay):
    thread = thread_of(ask=ask, pay=pay)
    (question,) = thread.start({"order": "1"})["__interrupt__"]
    with pytest.raises(Refused, match="waits"):
        thread.start({"order": "2"}, request_id="2")
    thread.answer(question, "yes")
    assert ledger.paid == ["1"]


BREAKPOINTS = [{"interrupt_before": ["pay"]}, {"interrupt_after": ["ask"]}]


@pytest.mark.parametrize("how", BREAKPOINTS)
@pytest.mark.parametrize("edit", [None, {"order": "2"}])
def test_only_a_release_passes_a_breakpoint(ledger, pay, how, edit):
    thread = thread_of(how, ask=ask, pay=pay)
    (question,) = thread.start({"order": "1"})["__interrupt__"]
    thread.answer(question, "yes")
    with pytest.raises(QuestionNotOpen):
        thread.answer(question, "yes")
    if edit:
        thread._graph.update_state({"configurable": {"thread_id": "order-1"}}, edit)
    stop = thread.recover()["__breakpoint__"]
    with pytest.raises(Refused):
        thread.fork(stop)
    assert thread.start({"order": "1"})["__breakpoint__"] == stop
    assert ledger.paid == []
    assert "__breakpoint__" not in thread.release(stop)
    with pytest.raises(QuestionNotOpen):
        thread.release(stop)
    assert ledger.paid == ["2" if edit else "1"]


def test_a_release_outlives_a_kill(ledger, pay):
    stop = thread_of(BREAKPOINTS[0], pay=pay).start({"order": "1"})["__breakpoint__"]
    ledger.killed_in(lambda: thread_of(BREAKPOINTS[0], pay=pay).release(stop))
    assert thread_of(BREAKPOINTS[0], pay=pay).recover() == {"order": "1", "log": []}


def test_a_breakpoint_in_a_subgraph_raises(pay):
    with pytest.raises(ValueError, match="breakpoint in inner"):
        thread_of(inner=builder_of(pay=pay).compile(interrupt_before=["pay"]))


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("fault", ["kill", "exception"])
def test_a_node_that_asks_pays_and_asks_again_keeps_its_answers_apart(ledger, nested, fault):
    def work(state):
        first = interrupt("Approve?")
        ledger.pay(first)
        return {"order": f"{first} {interrupt('Approve?')}"}

    def thread():
        return thread_of(work=builder_of(work=work).compile() if nested else work)

    (first,) = thread().start({})["__interrupt__"]
    if fault == "kill":
        ledger.killed_in(lambda: thread().answer(first, "yes"))
    else:
        ledger.fail_once = time_out
        with pytest.raises(TimeoutError):
            thread().answer(first, "yes")
    with pytest.raises(QuestionNotOpen):
        thread().answer(first, "no")
    (second,) = thread().recover()["__interrupt__"]
    assert thread().answer(second, "no")["order"] == "yes no"


def test_an_answer_that_breaks_its_schema_can_be_given_again():
    thread = thread_of(ask=lambda state: dict(interrupt("Which?", response_schema=Order)))
    (question,) = thread.start({})["__interrupt__"]
    with pytest.raises(ValidationError):
        thread.answer(question, {"order": []})
    assert thread.answer(question, {"order": "1"})["order"] == "1"


def test_the_functional_api(ledger):
    @entrypoint(checkpointer=saver())
    def workflow(order):
        task(lambda: ledger.pay(order))().result()
        return interrupt("Mail?")

    thread = Thread(workflow, "order-1")
    (question,) = thread.start("1")["__interrupt__"]
    assert thread.answer(question, "yes") == "yes"
    thread.start("1")
    with pytest.raises(QuestionNotOpen):
        thread.answer(question, "no")
    assert ledger.paid == ["1"]


def test_async_nodes_and_routers_with_a_command_and_a_context():
    async def choose(state, runtime: Runtime):
        return Command(update={"order": runtime.context["order"]})

    async def route(state):
        return "last"

    builder = builder_of(Order, choose=recipe.checked(choose, Order)).add_node("last", nothing)
    recipe.add_router(builder, "choose", route, ["last"])

    async def start(id_, order):
        async with AsyncSqliteSaver.from_conn_string("threads.db") as saver:
            graph = builder.compile(checkpointer=saver)
            return await recipe.AsyncThread(graph, id_, context={"order": order}).start({})

    assert asyncio.run(start("good", "1")) == {"order": "1"}
    with pytest.raises(ValidationError):
        asyncio.run(start("bad", []))


def test_the_lock_lies_beside_the_database_whatever_folder_is_named():
    graph = builder_of(last=nothing).compile(checkpointer=saver())
    Thread(graph, "long/" * 99, Path("elsewhere")).start({})
    assert len(list(Path("threads.db.locks").iterdir())) == 1
    assert not Path("elsewhere").exists()


def test_another_saver_needs_a_lock_of_its_own():
    with pytest.raises(TypeError, match="cannot lock a BaseCheckpointSaver"):
        Thread(builder_of(last=nothing).compile(BaseCheckpointSaver()), "1", Path()).start({})
    graph = builder_of(last=lambda state: {"log": [*Path().iterdir()]}).compile(InMemorySaver())
    assert Thread(graph, "1", lambda id_: Path(id_).open("w")).start({})["log"] == [Path("1")]  # noqa: SIM115


@pytest.mark.parametrize("edge", ["plain", "join", "send"])
def test_a_node_that_is_renamed_while_it_is_due_is_not_skipped(ledger, pay, edge):
    def thread(name):
        builder = builder_of(first=nothing).add_node(name, pay)
        if edge == "send":
            builder.add_conditional_edges("first", lambda state: Send(name, state))
        else:
            builder.add_edge(["first"] if edge == "join" else "first", name)
        return Thread(builder.compile(checkpointer=saver()), "order-1")

    ledger.killed_in(lambda: thread("pay").start({"order": "1"}))
    with pytest.raises(Refused, match="renamed"):
        thread("settle").recover()
    assert thread("pay").recover() == thread("settle").recover()
    assert ledger.paid == ["1", "1"]  # The call that was cut short, and its one repeat.


@pytest.mark.parametrize("source", [START, "first"])
@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("asynchronous", [False, True])
def test_a_conditional_edge_that_raises_does_not_end_the_run(
    ledger, pay, source, nested, asynchronous
):
    routes = [time_out, lambda: "pay"]
    builder = StateGraph(State).add_node("pay", pay)
    if source != START:
        builder.add_node(source, lambda state: {"order": "1"}).add_edge(START, source)
    builder.add_conditional_edges(source, lambda state: routes.pop(0)(), ["pay"])
    if nested:
        builder = builder_of(inner=builder.compile())
    kind = recipe.AsyncThread if asynchronous else Thread
    thread = kind(builder.compile(checkpointer=InMemorySaver()), "order-1")
    with pytest.raises(TimeoutError):
        finish(thread.start({"order": "1"}))
    finish(thread.recover())
    assert ledger.paid == ["1"]


@pytest.mark.parametrize("id_", [uuid.UUID(int=1), 0, b"1"])
def test_a_request_id_need_not_be_text(ledger, pay, id_):
    thread = thread_of(pay=pay)
    thread.start({"order": "1"})
    for _ in range(2):
        thread.start({"order": "2"}, id_)
    assert ledger.paid == ["1", "2"]


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize("says", ["checkpointer=True", "retry_policy"])
def test_a_subgraph_that_would_be_skipped_or_repeated_raises(pay, says, nested):
    inner = builder_of(pay=pay).compile(checkpointer=says == "checkpointer=True" or None)
    policy = RetryPolicy() if says == "retry_policy" else None
    builder = StateGraph(State).add_node("inner", lambda s: inner.invoke(s), retry_policy=policy)
    graph = builder.add_edge(START, "inner").compile()
    with pytest.raises(ValueError, match=says):
        thread_of(outer=graph) if nested else Thread(graph, "order-1")


def test_a_fork_goes_back_only_to_a_question(ledger, pay):
    thread = thread_of(ask=ask, pay=pay)
    thread.answer(*thread.start({"order": "1"})["__interrupt__"], "yes")
    history = thread._graph.get_state_history({"configurable": {"thread_id": "order-1"}})
    _, paying, asking, _ = (state.config["configurable"]["checkpoint_id"] for state in history)
    for id_ in (paying, "unknown"):
        with pytest.raises(Refused, match="nothing was asked"):
            thread.fork(id_)
    (question,) = thread.fork(asking)["__interrupt__"]
    assert ledger.paid == ["1"]
    thread.answer(question, "yes")
    assert ledger.paid == ["1", "1"]
