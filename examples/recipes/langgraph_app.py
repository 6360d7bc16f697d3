"""A LangGraph graph on SQLite: a model writes to the customer, and a person approves the refund."""

import sqlite3

import shop
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph
from langgraph.types import interrupt
from pydantic import BaseModel

from resume_conformance.adapters.langgraph.recipe import Thread, checked, whole_answer


class State(BaseModel):
    order: str
    letter: str = ""
    approved: bool = False


def draft(state):
    model = ChatOpenAI(model="gpt-4o-mini", **shop.model_settings()) | whole_answer
    return {"letter": model.invoke(f"Write a short reply to: {shop.TICKET}").text}


def notify(state):
    shop.notify(state.letter)


def ask(state):
    return {"approved": interrupt(f"Refund order {state.order}?") == "yes"}


def refund(state):
    if state.approved:
        shop.refund(state.order)


def thread():
    builder = StateGraph(State).add_edge(START, "draft")
    builder.add_sequence([checked(node, State) for node in (draft, notify, ask, refund)])
    saver = SqliteSaver(sqlite3.connect(shop.state_file("threads.db"), check_same_thread=False))
    return Thread(builder.compile(checkpointer=saver), shop.ticket_id(), schema=State)


def start():
    thread().start({"order": "1042"})


def answer(text):
    ticket = thread()
    for question in ticket.recover().get("__interrupt__", ()):
        ticket.answer(question, text)


if __name__ == "__main__":
    shop.main(start, answer)
