"""A CrewAI Flow: a model writes to the customer, and a person approves the refund."""

# Every Flow loads this on first use. Up here, crash_sweep loads it once for all its processes.
import crewai.memory.storage.lancedb_storage  # noqa: F401
import shop
from crewai import LLM, flow
from crewai.flow.persistence import SQLiteFlowPersistence

from resume_conformance.adapters.crewai.recipe import (
    RecordedAnswers,
    RecordedState,
    SavedFlow,
    once,
)


class State(RecordedState):
    order: str = ""


class Refund(flow.Flow[State]):
    @flow.start()
    @once
    def draft(self):
        model = LLM("gpt-4o-mini", **shop.model_settings())
        return model.call(f"Write a short reply to: {shop.TICKET}")

    @flow.listen(draft)
    @flow.human_feedback(message="Refund it?", provider=RecordedAnswers())
    @once
    def notify(self, letter):
        shop.notify(letter)
        return f"Order {self.state.order}"

    @flow.listen(notify)
    @once
    def refund(self, answer):
        return shop.refund(self.state.order) if answer.feedback == "yes" else None


def saved_flow():
    store = SQLiteFlowPersistence(str(shop.state_file("flows.db")))
    return SavedFlow(Refund, shop.ticket_id(), persistence=store)


def start():
    saved_flow().start({"order": "1042"})


def answer(text):
    ticket = saved_flow()
    _, result = ticket.recover()
    if isinstance(result, flow.HumanFeedbackPending):
        ticket.answer(result.callback_info["question"], text)


if __name__ == "__main__":
    shop.main(start, answer)
