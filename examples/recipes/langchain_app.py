"""An async LangChain agent on PostgreSQL, whose refunds need a person's approval."""

import os
from contextlib import asynccontextmanager

import shop
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver

from resume_conformance.adapters.langchain.recipe import AsyncThread, whole_answers_only


@asynccontextmanager
async def thread():
    database = f"postgresql://postgres@127.0.0.1:{os.environ['RESUME_STORE_PORT']}/postgres"
    async with AsyncPostgresSaver.from_conn_string(database) as saver:
        await saver.setup()
        agent = create_agent(
            ChatOpenAI(model="gpt-4o-mini", **shop.model_settings()),
            [shop.notify, shop.refund],
            middleware=[HumanInTheLoopMiddleware({"refund": True}), whole_answers_only],
            checkpointer=saver,
        )
        yield AsyncThread(agent, shop.ticket_id())


async def start():
    async with thread() as ticket:
        await ticket.say(shop.TICKET)


async def answer(text):
    async with thread() as ticket:
        for request in (await ticket.recover()).get("__interrupt__", ()):
            await ticket.decide({request.id: [{"type": "approve" if text == "yes" else "reject"}]})


if __name__ == "__main__":
    shop.main(start, answer)
