"""Four ways to get the checkout wrong. Each works until it crashes at the wrong moment.

resume-conformance sweep --config sweep.toml --start 'python broken.py no-key start' \
    --recover 'python broken.py no-key recover'
"""

import os
import sys
import uuid
from functools import partial
from pathlib import Path

import checkout
from checkout import Order


def receipt_with_no_key(order: Order) -> None:
    checkout.send_email(order, headers={})


def charge_with_a_new_key(order: Order) -> Order:
    # With no key at all, the SDK makes one of its own for each call, to the same end.
    payment = checkout.payments().create(
        {"amount": order["amount"], "currency": "usd", "confirm": True},
        {"idempotency_key": str(uuid.uuid4())},
    )
    return {"payment_id": payment.id}


def receipt_marked_as_sent_first(order: Order) -> None:
    sent = Path(os.environ["RESUME_STATE_DIR"], f"{order['order_id']}.sent")
    if not sent.exists():
        sent.touch()
        checkout.receipt(order)


def with_steps(**steps):
    return partial(checkout.start, **steps), partial(checkout.recover, **steps)


# Each is a start and a recovery.
FAULTS = {
    "no-key": with_steps(receipt=receipt_with_no_key),
    "key-in-step": with_steps(charge=charge_with_a_new_key),
    "mark-then-send": with_steps(receipt=receipt_marked_as_sent_first),
    "input-again": (checkout.start, checkout.start),
}

if __name__ == "__main__":
    start, recover = FAULTS[sys.argv[1]]
    {"start": start, "recover": recover}[sys.argv[2]]()
