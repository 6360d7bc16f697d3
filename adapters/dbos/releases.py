"""What differs between the releases of DBOS."""

from collections.abc import Callable
from inspect import signature
from typing import Any

from dbos import DBOS, DBOSClient, Queue, run_dbos_database_migrations

APPLICATION = "conformance"
POLL_SECONDS = 0.03
_QUEUE = "runs"
# Before that, each process declared its queues before it launched.
_STORES_QUEUES = hasattr(DBOSClient, "register_queue")


def client(url: str) -> DBOSClient:
    settings: dict[str, Any] = {"system_database_url": url}
    if "application_name" in signature(DBOSClient).parameters:
        settings["application_name"] = APPLICATION
    return DBOSClient(**settings)


def register_queue(url: str) -> None:
    """A queue that is registered after launch is noticed only a second later."""
    if _STORES_QUEUES:
        run_dbos_database_migrations(url)
        client(url).register_queue(_QUEUE, polling_interval_sec=POLL_SECONDS)


def enqueuer() -> Callable[..., Any]:
    """Call this before launch. The result takes a workflow and its arguments."""
    if _STORES_QUEUES:
        return lambda workflow, *arguments: DBOS.enqueue_workflow(_QUEUE, workflow, *arguments)
    return Queue(_QUEUE, polling_interval_sec=POLL_SECONDS).enqueue
