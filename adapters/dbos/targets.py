"""The DBOS row of the matrix."""

from resume_conformance import Target


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="dbos/sqlite",
            factory="resume_conformance.adapters.dbos.adapter:DBOSAdapter",
            summary="Queued workflows and steps on a SQLite system database",
            requires=("dbos>=2.30.0",),
            calls={
                "start": "DBOS.launch(), then DBOS.enqueue_workflow(...) under SetWorkflowID",
                "recover": "DBOS.launch()",
                "reply": "DBOSClient.send(workflow_id, answer, topic, idempotency_key=...)",
                "fork": "DBOS.fork_workflow(workflow_id, step, replacement_children=...)",
            },
            preload=("dbos._sys_db_sqlite", "sqlalchemy.dialects.sqlite"),
            default=False,
        )
    ]
