"""A LlamaIndex agent whose refunds need a person's approval."""

import shop
from llama_index.llms.openai import OpenAI

from resume_conformance.adapters.llama_index.agent_recipe import SavedAgent, Waiting


def saved_agent():
    settings = shop.model_settings()
    return SavedAgent(
        llm=OpenAI("gpt-4o-mini", api_base=settings["base_url"], api_key=settings["api_key"]),
        tools=[shop.notify, shop.refund],
        path=shop.state_file("ticket.json"),
        needs_approval={"refund"},
    )


async def start():
    await saved_agent().say(shop.TICKET)


async def answer(text):
    ticket = saved_agent()
    if isinstance(waiting := await ticket.recover(), Waiting):
        await ticket.decide(dict.fromkeys(waiting.calls, text == "yes"))


if __name__ == "__main__":
    shop.main(start, answer)
