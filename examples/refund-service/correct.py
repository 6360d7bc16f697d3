"""Two more forms that survive any crash."""

import logging
import threading
import time

from clients import database, stripe_refunds
from refunds import Refund, Refunds


class LookUpFirst(Refunds):
    """It has no key of its own, and asks Stripe whether the refund has been made."""

    def pay(self, db, refund):
        made = stripe_refunds().list({"charge": refund.charge}).auto_paging_iter()
        if not any(earlier.metadata["ticket"] == refund.ticket for earlier in made):
            stripe_refunds().create(refund.for_stripe)


class Outbox(Refunds):
    """The tool only writes to the database. A thread makes the calls, and retries them."""

    def __init__(self):
        super().__init__()
        threading.Thread(target=self.deliver_forever, daemon=True).start()

    def carry_out(self, db, refund):
        self.once(db, self.enqueue, refund)

    def enqueue(self, db, refund):
        self.book(db, refund)
        for step in ("pay", "mail", "announce"):
            row = [refund.ticket, refund.order_id, step]
            db.execute("INSERT INTO outbox (ticket, order_id, step) VALUES (%s, %s, %s)", row)

    def deliver_forever(self):
        while True:
            try:
                with database() as db:
                    while True:
                        if not self.deliver_next(db):
                            time.sleep(0.2)
            except Exception:
                logging.exception("A delivery failed, and will be tried again")
                time.sleep(0.2)

    def deliver_next(self, db):
        with db.transaction():
            if row := db.execute("SELECT * FROM outbox ORDER BY id LIMIT 1 FOR UPDATE").fetchone():
                getattr(self, row["step"])(db, Refund.load(db, row["ticket"], row["order_id"]))
                db.execute("DELETE FROM outbox WHERE id = %s", [row["id"]])
        return bool(row)
