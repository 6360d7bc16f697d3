"""Six ways to get the service wrong. Each passes a test that has no fault in it."""

from contextlib import nullcontext, suppress

import stripe
from clients import database, stripe_refunds
from langgraph.checkpoint.memory import InMemorySaver
from refunds import Refunds


class LedgerTwice(Refunds):
    """The row is committed by itself, a moment before the record that the step has finished."""

    def book(self, db, refund):
        with database() as another:
            super().book(another, refund)


class MailTwice(Refunds):
    """The mail has no record, so it is sent again when a later step is cut off."""

    def carry_out(self, db, refund):
        self.once(db, self.pay, refund)
        self.once(db, self.book, refund)
        self.mail(db, refund)
        self.once(db, self.announce, refund)


class NewKeyOnRetry(Refunds):
    """It takes a time-out to mean that nothing happened, and gives the retry a key of its own."""

    def pay(self, db, refund):
        refunds, key = stripe_refunds(retries=0), self.key(refund)
        with suppress(stripe.APIConnectionError):
            return refunds.create(refund.for_stripe, {"idempotency_key": key})
        return refunds.create(refund.for_stripe, {"idempotency_key": f"{key}-retry"})


class KeyFromToolCall(Refunds):
    """The key is the tool call's id. A ticket that was cut off is begun again, which loses it."""

    def key(self, refund):
        return self.state(refund.ticket).values["messages"][-1].tool_calls[0]["id"]

    def decide(self, ticket, decision):
        with self.lock(ticket):
            state = self.state(ticket)
            if state.next and not state.interrupts:
                self.agent.checkpointer.delete_thread(ticket)
                self.run(ticket, {"messages": state.values["messages"][:1]})
        return super().decide(ticket, decision)


class DoubleClick(Refunds):
    """Nothing keeps two clicks apart: it looks for a step's record, and writes that afterwards."""

    def lock(self, ticket):
        return nullcontext()

    def once(self, db, step, refund):
        record = [refund.ticket, step.__name__]
        found = db.execute("SELECT FROM finished_steps WHERE ticket = %s AND step = %s", record)
        if not found.rowcount:
            with db.transaction():
                step(db, refund)
                db.execute(
                    "INSERT INTO finished_steps VALUES (%s, %s) ON CONFLICT DO NOTHING", record
                )


class ApprovalInMemory(Refunds):
    """A ticket that waits for approval is gone after a restart."""

    def saver(self):
        return InMemorySaver()
