"""A refund agent behind FastAPI. REFUND_FORM picks one of its forms.

REFUND_FORM=mail-twice resume-conformance sweep --config sweep.toml
"""

import os
from typing import Literal

import broken
import correct
from fastapi import FastAPI, HTTPException
from refunds import Refunds, UnknownTicket

FORMS = {
    "keys": Refunds,
    "look-up": correct.LookUpFirst,
    "outbox": correct.Outbox,
    "ledger-twice": broken.LedgerTwice,
    "mail-twice": broken.MailTwice,
    "new-key-on-retry": broken.NewKeyOnRetry,
    "key-from-tool-call": broken.KeyFromToolCall,
    "double-click": broken.DoubleClick,
    "approval-in-memory": broken.ApprovalInMemory,
}

app = FastAPI()
refunds = FORMS[os.environ.get("REFUND_FORM", "keys")]()


@app.put("/tickets/{ticket}")
def open_ticket(ticket: str, text: str):
    return refunds.open(ticket, text)


@app.post("/tickets/{ticket}/{decision}")
def decide(ticket: str, decision: Literal["approve", "reject"]):
    try:
        return refunds.decide(ticket, decision)
    except UnknownTicket:
        raise HTTPException(404, "There is no such ticket.") from None
