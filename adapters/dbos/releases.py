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
    return DBOSClient(system_database_url=url, **_taken(DBOSClient, application_name=APPLICATION))


def steps_of(workflow_id: str) -> list[Any]:
    return DBOS.list_workflow_steps(
        workflow_id, **_taken(DBOS.list_workflow_steps, load_output=False)
    )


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


def _taken(function: Callable[..., Any], **settings: Any) -> dict[str, Any]:
    """The settings that this release has."""
    return {name: each for name, each in settings.items() if name in signature(function).parameters}
