"""What the applications share: the ticket, the shop's two services, and the command line."""

import asyncio
import os
import sys
from inspect import iscoroutine
from pathlib import Path

import requests

# Only for speed: crash_sweep then loads the SDK's lazy parts once for all its processes.
from resume_conformance.adapters import openai_preload  # noqa: F401

TICKET = "Order 1042 arrived broken. Please refund it."


def ticket_id():
    return os.environ["RESUME_RUN_ID"]


def state_file(name):
    return Path(os.environ["RESUME_STATE_DIR"], name)


def model_settings():
    # The address has no default, so that these examples can never reach a real model.
    return {"base_url": os.environ["OPENAI_BASE_URL"], "api_key": "sk-dummy"}


def notify(text: str) -> str:
    """Send the customer a message."""
    # This service takes no key, so only the recipe keeps a finished message from being sent again.
    return _post("/messages", {"text": text}, {})


def refund(order: str) -> str:
    """Refund an order."""
    return _post("/refunds", {"order": order}, {"Idempotency-Key": f"{ticket_id()}-{order}"})


def _post(path, body, headers):
    url = os.environ["RESUME_SERVICE_URL"] + path
    try:
        response = requests.post(url, json=body, headers=headers, timeout=10)
        response.raise_for_status()
    except requests.RequestException as error:
        # An agent's recipe stops on this error. Any other would only be told to the model.
        raise ConnectionError(f"{path} may or may not have taken effect: {error}") from error
    return response.json()["id"]


def main(start, answer=None):
    """`start` begins the ticket or goes on with it. `yes` and `no` answer its question."""
    result = start() if sys.argv[1] == "start" else answer(sys.argv[1])
    if iscoroutine(result):
        asyncio.run(result)
