"""An AutoGen agent that writes to the customer and refunds the order. It asks nobody."""

import shop
from autogen_ext.models.openai import OpenAIChatCompletionClient

from resume_conformance.adapters.autogen.agent_recipe import SavedAgent


async def start():
    client = OpenAIChatCompletionClient(model="gpt-4o-mini", **shop.model_settings())
    path, tools = shop.state_file("ticket.json"), [shop.notify, shop.refund]
    await SavedAgent(path, "clerk", client, tools, max_tool_iterations=10).say(shop.TICKET)


if __name__ == "__main__":
    shop.main(start)
