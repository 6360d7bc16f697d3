"""A LangGraph checkout that charges through Stripe and sends a receipt. It survives any crash.

resume-conformance sweep --config sweep.toml
"""

import os
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

import requests
import stripe
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, StateGraph

CART = {"amount": 4200, "email": "customer@example.com"}


class Order(TypedDict, total=False):
    amount: int
    email: str
    order_id: str
    payment_id: str


def payments():
    stripe.enable_telemetry = False
    return stripe.StripeClient("sk_test_dummy").v1.payment_intents


def send_email(order: Order, headers: dict[str, str]) -> None:
    email = {"to": order["email"], "text": f"Payment {order['payment_id']} received."}
    url = "https://api.resend.com/emails"
    requests.post(url, json=email, headers=headers, timeout=30).raise_for_status()


def create_order(order: Order) -> Order:
    # Saved before any call is made, so every later attempt builds the same keys from it.
    return {"order_id": uuid.uuid4().hex[:8]}


def charge(order: Order) -> Order:
    payment = payments().create(
        {"amount": order["amount"], "currency": "usd", "confirm": True},
        {"idempotency_key": f"charge-{order['order_id']}"},
    )
    return {"payment_id": payment.id}


def receipt(order: Order) -> None:
    send_email(order, {"Idempotency-Key": f"receipt-{order['order_id']}"})


@contextmanager
def checkout(charge, receipt):
    builder = StateGraph(Order)
    builder.add_sequence([("create_order", create_order), ("charge", charge), ("receipt", receipt)])
    builder.add_edge(START, "create_order")
    database = Path(os.environ["RESUME_STATE_DIR"], "checkpoints.db")
    with SqliteSaver.from_conn_string(str(database)) as saver:
        config = {"configurable": {"thread_id": os.environ["RESUME_RUN_ID"]}}
        yield builder.compile(checkpointer=saver), config


def start(charge=charge, receipt=receipt):
    with checkout(charge, receipt) as (graph, config):
        graph.invoke(CART, config, durability="sync")


def recover(charge=charge, receipt=receipt):
    with checkout(charge, receipt) as (graph, config):
        # None goes on from the last checkpoint. Input would start the graph again.
        saved = graph.get_state(config).created_at
        graph.invoke(None if saved else CART, config, durability="sync")


if __name__ == "__main__":
    {"start": start, "recover": recover}[sys.argv[1]]()
