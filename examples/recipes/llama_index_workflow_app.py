"""A LlamaIndex workflow: a model writes to the customer, and a person approves the refund."""

import shop
from openai import AsyncOpenAI
from workflows import Context, Workflow, step
from workflows.events import Event, HumanResponseEvent, InputRequiredEvent, StartEvent, StopEvent

from resume_conformance.adapters.llama_index.recipe import CheckedState, SavedRun


class State(CheckedState):
    order: str = ""


class Letter(Event):
    text: str


class Approval(HumanResponseEvent):
    response: str


class Refund(Workflow):
    @step
    async def draft(self, ctx: Context[State], ev: StartEvent) -> Letter:
        await ctx.store.set("order", ev.order)
        prompt = [{"role": "user", "content": f"Write a short reply to: {shop.TICKET}"}]
        model = AsyncOpenAI(**shop.model_settings()).chat.completions
        completion = await model.create(model="gpt-4o-mini", messages=prompt)
        return Letter(text=completion.choices[0].message.content)

    @step
    async def notify(self, ev: Letter) -> InputRequiredEvent:
        shop.notify(ev.text)
        return InputRequiredEvent(prefix="Refund it?")

    @step
    async def refund(self, ctx: Context[State], ev: Approval) -> StopEvent:
        order = await ctx.store.get("order")
        return StopEvent(shop.refund(order) if ev.response == "yes" else None)


def saved_run():
    return SavedRun(Refund(), shop.state_file("ticket.json"))


async def start():
    await saved_run().start(order="1042")


async def answer(text):
    ticket = saved_run()
    for question in (await ticket.recover()).questions:
        await ticket.answer(question, Approval(response=text))


if __name__ == "__main__":
    shop.main(start, answer)
