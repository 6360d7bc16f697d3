"""A refund agent that survives any crash. This form rests on idempotency keys."""

from contextlib import contextmanager
from dataclasses import dataclass

from clients import database, model, pool, send_mail, slack, stripe_refunds
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import ToolRuntime, tool
from langgraph.checkpoint.postgres import PostgresSaver
from langgraph.types import Command


class UnknownTicket(Exception):
    pass


@dataclass
class Refund:
    ticket: str
    order_id: str
    charge: str
    amount: int
    email: str

    @classmethod
    def load(cls, db, ticket, order_id):
        order = db.execute("SELECT charge, amount, email FROM orders WHERE id = %s", [order_id])
        return cls(ticket, order_id, **order.fetchone())

    @property
    def for_stripe(self):
        return {"charge": self.charge, "amount": self.amount, "metadata": {"ticket": self.ticket}}


class Refunds:
    def __init__(self):
        @tool
        def refund(order_id: str, runtime: ToolRuntime) -> str:
            """Refund an order in full."""
            with database() as db:
                ticket = runtime.config["configurable"]["thread_id"]
                self.carry_out(db, Refund.load(db, ticket, order_id))
            return f"Order {order_id} is refunded."

        approval = HumanInTheLoopMiddleware({"refund": True})
        self.agent = create_agent(model, [refund], middleware=[approval], checkpointer=self.saver())

    def saver(self):
        saver = PostgresSaver(pool())
        saver.setup()
        return saver

    # A client whose request failed sends it again, so both of these go on from what is saved.

    def open(self, ticket, text):
        with self.lock(ticket):
            is_new = not self.state(ticket).created_at
            return self.run(ticket, {"messages": [("user", text)]} if is_new else None)

    def decide(self, ticket, decision):
        with self.lock(ticket):
            state = self.state(ticket)
            if not state.created_at:
                raise UnknownTicket(ticket)
            answer = Command(resume={"decisions": [{"type": decision}]})
            return self.run(ticket, answer if state.interrupts else None)

    @contextmanager
    def lock(self, ticket):
        """A second click waits here. PostgreSQL frees the lock when the connection closes."""
        with database() as db:
            db.execute("SELECT pg_advisory_lock(hashtext(%s))", [ticket])
            yield

    def state(self, ticket):
        return self.agent.get_state({"configurable": {"thread_id": ticket}})

    def run(self, ticket, given):
        state = self.agent.invoke(given, {"configurable": {"thread_id": ticket}}, durability="sync")
        return "Waiting for approval." if "__interrupt__" in state else state["messages"][-1].text

    # After a crash the tool runs again from its top, so it keeps a record of its steps.

    def carry_out(self, db, refund):
        for step in (self.pay, self.book, self.mail, self.announce):
            self.once(db, step, refund)

    def once(self, db, step, refund):
        """The record is committed together with what the step writes, and only if it succeeds."""
        record = "INSERT INTO finished_steps VALUES (%s, %s) ON CONFLICT DO NOTHING"
        with db.transaction():
            if db.execute(record, [refund.ticket, step.__name__]).rowcount:
                step(db, refund)

    def pay(self, db, refund):
        stripe_refunds().create(refund.for_stripe, {"idempotency_key": self.key(refund)})

    def key(self, refund):
        return f"refund-{refund.ticket}"

    def book(self, db, refund):
        db.execute("INSERT INTO ledger VALUES (%s, %s)", [refund.ticket, -refund.amount])

    def mail(self, db, refund):
        send_mail(refund.email, "Your refund", f"We have refunded order {refund.order_id}.")

    def announce(self, db, refund):
        slack.chat_postMessage(channel="#refunds", text=f"Refunded order {refund.order_id}.")
