"""The DBOS rows of the matrix."""

from dataclasses import replace

from resume_conformance import Target
from resume_conformance.adapters.dbos.known_issues import QUEUED_DUPLICATE

_VERSION = "Fix application_version, or a run that is parked during a deploy is not recovered."
_KEYED = Target(
    id="dbos/sqlite",
    factory="resume_conformance.adapters.dbos.adapter:DBOSAdapter",
    summary="Queued workflows and steps on a SQLite system database",
    requires=("dbos>=2.7.0",),
    calls={
        "start": "DBOS.launch(), then DBOS.enqueue_workflow(...) under SetWorkflowID",
        "recover": "DBOS.launch()",
        "reply": "DBOSClient.send(workflow_id, answer, topic, idempotency_key=...)",
        "fork": "DBOS.fork_workflow(workflow_id, step, replacement_children=...)",
    },
    preload=("dbos._sys_db_sqlite", "sqlalchemy.dialects.sqlite"),
    default=False,
    user_must=[
        "Send each answer with an idempotency key made from the number of the waiting step. "
        "dbos/no-reply-key shows what happens without one.",
        _VERSION,
    ],
)


def resume_conformance_targets() -> list[Target]:
    unkeyed = replace(
        _KEYED,
        id="dbos/no-reply-key",
        summary="As dbos/sqlite, with no idempotency key on an answer",
        options={"keyed_replies": False},
        calls={**_KEYED.calls, "reply": "DBOSClient.send(workflow_id, answer, topic)"},
        known=[QUEUED_DUPLICATE],
        user_must=[_VERSION],
    )
    return [_KEYED, unkeyed]
