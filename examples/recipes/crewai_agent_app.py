"""A CrewAI agent that writes to the customer and refunds the order. It asks nobody."""

import shop
from crewai import LLM, Agent
from crewai.tools import tool

from resume_conformance.adapters.crewai.agent_recipe import SavedKickoff


def start():
    clerk = Agent(
        role="Support clerk",
        goal="Settle each ticket",
        backstory="You work for a shop.",
        llm=LLM("gpt-4o-mini", **shop.model_settings()),
        tools=[tool(shop.notify), tool(shop.refund)],
    )
    SavedKickoff(clerk, shop.state_file("ticket.pickle")).start(shop.TICKET)


if __name__ == "__main__":
    shop.main(start)
