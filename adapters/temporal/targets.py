"""The Temporal rows of the matrix."""

import shutil
from dataclasses import replace

from resume_conformance import Target
from resume_conformance.adapters.temporal import known_issues

_NO_PROGRAM = (
    "the `temporal` program is not on the PATH; install the Temporal CLI with "
    "`brew install temporal` or `conda install -c conda-forge temporalio-cli`"
)
_KNOWN = (known_issues.UNDECODABLE, known_issues.STARTED_TWICE)
_TIMEOUTS = "Give activities a heartbeat timeout, or a dead worker is noticed only after an hour."
_BY_QUESTION = (
    "Have each signal name its question, and keep each answer under that name. That makes a "
    "duplicate harmless, which temporal/latest-answer shows that Temporal itself does not."
)


def resume_conformance_targets() -> list[Target]:
    shared = Target(
        id="temporal/dev-server",
        factory="resume_conformance.adapters.temporal.adapter:TemporalAdapter",
        summary="Workflows and activities on a private development server",
        requires=("temporalio>=1.21.1",),
        calls={
            "start": "Worker(...).run(), and client.start_workflow(..., id=...)",
            "recover": "Worker(...).run() on the same task queue",
            "reply": "handle.signal('answer', args=[prompt, answer])",
            "fork": "ResetWorkflowExecution to the task before the signal, without signals",
        },
        default=False,
        missing="" if shutil.which("temporal") else _NO_PROGRAM,
        known=_KNOWN,
        user_must=[_BY_QUESTION, _TIMEOUTS],
    )
    return [
        shared,
        replace(
            shared,
            id="temporal/latest-answer",
            summary="As temporal/dev-server, with one slot for the latest signal",
            options={"answers": "signal"},
            known=(*_KNOWN, known_issues.DUPLICATE_SIGNAL),
            user_must=[_TIMEOUTS],
        ),
        replace(
            shared,
            id="temporal/updates",
            summary="As temporal/latest-answer, with an Update in place of each signal",
            options={"answers": "update"},
            calls={**shared.calls, "reply": "handle.execute_update(..., id=prompt)"},
            user_must=["Give each Update an id that names its question and round.", _TIMEOUTS],
        ),
        replace(
            shared,
            id="temporal/db-file",
            factory="resume_conformance.adapters.temporal.db_file:OnDatabaseFile",
            summary="A development server with --db-filename, which is killed with the worker",
            known=(*_KNOWN, known_issues.DAMAGED_HISTORY),
        ),
    ]
