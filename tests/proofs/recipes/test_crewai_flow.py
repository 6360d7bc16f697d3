"""CrewAI's Flow recipe, on uses from its docs that the scenarios lack."""

import pytest

pytest.importorskip("crewai")
from crewai.flow import Flow, human_feedback, listen, or_, start
from crewai.llms.base_llm import BaseLLM
from proofs.recipes.helpers import run_example

from resume_conformance.adapters.crewai import recipe
from resume_conformance.adapters.crewai.recipe import RecordedAnswers, SavedFlow, once


class OrderState(recipe.RecordedState):
    order: str = ""
    drafts: int = 0
    lines: list[str] = []  # noqa: RUF012


def test_the_example(ledger):
    names = {"Flow": Flow, "start": start, "listen": listen, "human_feedback": human_feedback}
    run_example(recipe, **names, OrderState=OrderState, pay=ledger.pay)
    assert ledger.paid == ["17"]


def test_a_model_reads_each_answer_of_a_revision_loop_once(ledger):
    readings = ["revise", "rejected", "approved", "approved"]

    class Fickle(BaseLLM):
        def call(self, *args, **kwargs):
            return readings.pop(0)

    outcomes = {"emit": ["approved", "rejected", "revise"], "llm": Fickle(model="any")}

    class Order(Flow[OrderState]):
        @start()
        @once
        def begin(self):
            pass

        @listen(or_(begin, "revise"))
        @human_feedback(message="Pay it?", provider=RecordedAnswers(), **outcomes)
        @once
        def draft(self):
            self.state.drafts += 1
            return f"Draft {self.state.drafts}"

        @listen("approved")
        @once
        def pay(self):
            ledger.pay("1")

    order = SavedFlow(Order, "order-1")
    _, pending = order.start()
    with pytest.raises(ValueError, match="blank"):
        order.answer(pending.callback_info["question"], " ")
    for answer in ("Shorter, please.", "Only if the address is fixed."):
        _, pending = order.answer(pending.callback_info["question"], answer)
    flow, _ = order.recover()
    assert (flow.state.drafts, len(readings), ledger.paid) == (2, 2, [])


def test_an_async_method_with_inputs_runs_once(ledger):
    class Order(Flow[OrderState]):
        @start()
        @once
        async def pay(self):
            order, self.state.order = self.state.order, "settled"
            return ledger.pay(order)

    for _ in range(2):
        flow, result = SavedFlow(Order, "order-1").start({"order": "1"})
    with pytest.raises(FileExistsError):
        SavedFlow(Order, "order-1").start({"order": "2"})
    assert (ledger.paid, result, flow.state.order) == (["1"], "paid", "settled")


@pytest.mark.parametrize(("wrap", "says"), [(lambda m: m, "lacks @once"), (once, "plain JSON")])
def test_a_method_that_cannot_be_replayed_raises(wrap, says):
    class Order(Flow[OrderState]):
        @start()
        @wrap
        def draft(self):
            return OrderState()

    with pytest.raises(TypeError, match=says):
        SavedFlow(Order, "order-1").start()


def test_another_store_needs_a_lock_of_its_own():
    with pytest.raises(TypeError, match="give `locks`"):
        SavedFlow(Flow, "order-1", persistence=object())


def test_a_method_that_has_run_does_not_run_again_under_a_new_name(ledger):
    class Before(Flow[OrderState]):
        @start()
        @once
        def pay(self):
            ledger.pay("1")

    class After(Flow[OrderState]):
        @start()
        @once
        def settle(self):
            ledger.pay("1")

    SavedFlow(Before, "order-1").start()
    with pytest.raises(LookupError, match="new name"):
        SavedFlow(After, "order-1").recover()
    assert ledger.paid == ["1"]


def test_a_question_whose_answer_would_not_be_recorded_raises():
    class Order(Flow[OrderState]):
        @start()
        @human_feedback(message="Pay it?")
        @once
        def draft(self):
            return "Draft"

    with pytest.raises(TypeError, match="lacks RecordedAnswers"):
        SavedFlow(Order, "order-1").start()


def test_a_direct_call_of_a_method_does_not_stand_for_a_later_one(ledger):
    class Order(Flow[OrderState]):
        @start()
        @human_feedback(message="Pay the rest?", provider=RecordedAnswers())
        @once
        def deposit(self):
            return self.pay(None)

        @listen(deposit)
        @once
        def pay(self, answer):
            return ledger.pay("rest" if answer else "deposit")

    order = SavedFlow(Order, "order-1")
    _, pending = order.start()
    order.answer(pending.callback_info["question"], "yes")
    order.recover()
    assert ledger.paid == ["deposit", "rest"]


def test_a_recorded_result_does_not_change_with_the_state_or_a_listener(ledger):
    class Order(Flow[OrderState]):
        @start()
        @once
        def draft(self):
            self.state.lines.append("1")
            return self.state.lines

        @listen(draft)
        @once
        def note(self, lines):
            lines.append("note")
            self.state.lines.append("fee")

    flow, _ = SavedFlow(Order, "order-1").start()
    assert flow.state.results["draft:1"] == ["1"]
