"""LlamaIndex's workflow recipe, on uses from its docs that the scenarios lack."""

import asyncio
from pathlib import Path
from uuid import uuid4

import pytest

pytest.importorskip("workflows")
from proofs.recipes.helpers import run_example, time_out
from workflows import Context, Workflow, step
from workflows.events import Event, HumanResponseEvent, InputRequiredEvent, StartEvent, StopEvent

from resume_conformance.adapters.llama_index import recipe

PATH = Path("order-1.json")


class State(recipe.CheckedState):
    order: str = ""


class Approval(HumanResponseEvent):
    response: str


class Keyed(Event):
    key: str


@pytest.fixture
def workflow(ledger):
    class OrderWorkflow(Workflow):
        @step
        async def ask(self, ctx: Context[State], ev: StartEvent) -> InputRequiredEvent:
            await ctx.store.set("order", ev.order)
            return InputRequiredEvent(prefix="Pay it?")

        @step
        async def pay(self, ctx: Context[State], ev: Approval) -> InputRequiredEvent | StopEvent:
            if ev.response == "later":
                return InputRequiredEvent(prefix="Pay it?")
            return StopEvent(ledger.pay(await ctx.store.get("order")))

    return OrderWorkflow


def call(workflow, method, *args, **kwargs):
    return asyncio.run(getattr(recipe.SavedRun(workflow(), PATH), method)(*args, **kwargs))


def test_the_example(workflow, ledger):
    run_example(recipe, OrderWorkflow=workflow, Approval=Approval)
    assert ledger.paid == ["17"]


def test_a_start_runs_once_and_a_question_that_comes_again_is_another(workflow, ledger):
    (first,) = call(workflow, "start", order="1").questions
    assert call(workflow, "start", order="1").questions == [first]
    with pytest.raises(FileExistsError):
        call(workflow, "start", order="2")
    with pytest.raises(TypeError, match="no step takes"):
        call(workflow, "answer", first, HumanResponseEvent(response="yes"))
    (second,) = call(workflow, "answer", first, Approval(response="later")).questions
    with pytest.raises(recipe.QuestionNotOpen):
        call(workflow, "answer", first, Approval(response="yes"))
    call(workflow, "answer", second, Approval(response="yes"))
    assert (call(workflow, "start", order="1").result, ledger.paid) == ("paid", ["1"])


@pytest.mark.parametrize("fault", ["kill", "exception"])
def test_an_answer_outlives_a_fault_in_the_step_that_takes_it(workflow, ledger, fault):
    (question,) = call(workflow, "start", order="1").questions
    if fault == "kill":
        ledger.killed_in(lambda: call(workflow, "answer", question, Approval(response="yes")))
    else:
        ledger.fail_once = time_out
        with pytest.raises(TimeoutError):
            call(workflow, "answer", question, Approval(response="yes"))
    assert call(workflow, "recover").result == "paid"
    assert ledger.paid == ["1", "1"]  # The call that was cut short, and its one repeat.


@pytest.mark.parametrize("in_a_thread", [False, True])
def test_a_step_is_saved_before_the_next_one_begins(ledger, in_a_thread):
    class Pay(Workflow):
        @step
        async def prepare(self, ev: StartEvent) -> Keyed:
            return Keyed(key=uuid4().hex)

    def blocking(ev: Keyed) -> StopEvent:
        return StopEvent(ledger.pay(ev.key))

    async def pay(ev: Keyed) -> StopEvent:
        return blocking(ev)

    step(workflow=Pay)(blocking if in_a_thread else pay)

    ledger.killed_in(lambda: call(Pay, "start"))
    call(Pay, "recover")
    first, second = ledger.paid
    assert first == second


def test_wait_for_event_raises():
    class Waits(Workflow):
        @step
        async def ask(self, ctx: Context, ev: StartEvent) -> StopEvent:
            return StopEvent(await ctx.wait_for_event(Approval, InputRequiredEvent()))

    with pytest.raises(TypeError, match="pair of steps"):
        call(Waits, "start")


def test_a_step_that_is_renamed_while_it_has_work_raises(ledger):
    def workflow(name):
        class Pay(Workflow):
            @step
            async def prepare(self, ev: StartEvent) -> Keyed:
                return Keyed(key="1")

        async def pay(ev: Keyed) -> StopEvent:
            return StopEvent(ledger.pay(ev.key))

        pay.__name__ = name
        step(workflow=Pay)(pay)
        return Pay

    ledger.killed_in(lambda: call(workflow("pay"), "start"))
    with pytest.raises(LookupError, match="has work for"):
        call(workflow("settle"), "recover")
    assert call(workflow("pay"), "recover").result == "paid"
