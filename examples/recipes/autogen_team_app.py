"""An AutoGen Swarm: a clerk writes to the customer and asks, and only a yes reaches the cashier."""

import shop
from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.conditions import (
    HandoffTermination,
    SourceMatchTermination,
    TextMessageTermination,
)
from autogen_agentchat.messages import HandoffMessage, TextMessage
from autogen_agentchat.teams import Swarm
from autogen_ext.models.openai import OpenAIChatCompletionClient

from resume_conformance.adapters.autogen.recipe import SavedTeam


def saved_team():
    client = OpenAIChatCompletionClient(model="gpt-4o-mini", **shop.model_settings())
    clerk = AssistantAgent(
        "clerk",
        client,
        tools=[shop.notify],
        handoffs=["user"],
        system_message="Write to the customer. Then ask the user to approve a refund.",
    )
    cashier = AssistantAgent("cashier", client, tools=[shop.refund], system_message="You pay out.")
    stop = HandoffTermination("user") | TextMessageTermination("clerk")
    team = Swarm([clerk, cashier], termination_condition=stop | SourceMatchTermination(["cashier"]))
    return SavedTeam(team, [clerk, cashier], shop.state_file("ticket.json"))


async def start():
    await saved_team().start(TextMessage(source="user", content=shop.TICKET))


async def answer(text):
    ticket = saved_team()
    if isinstance(question := await ticket.recover(), HandoffMessage):
        target = "cashier" if text == "yes" else "clerk"
        await ticket.answer(question.id, HandoffMessage(source="user", target=target, content=text))


if __name__ == "__main__":
    shop.main(start, answer)
