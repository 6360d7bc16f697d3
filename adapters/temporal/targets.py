"""The Temporal row of the matrix."""

import shutil

from resume_conformance import Known, Target

_NO_PROGRAM = (
    "the `temporal` program is not on the PATH; install the Temporal CLI with "
    "`brew install temporal` or `conda install -c conda-forge temporalio-cli`"
)
_UNDECODABLE = Known(
    ("CV", "LV"),
    "An activity's result is saved before the workflow decodes it, and the run then stays RUNNING "
    "with a failing task until it is reset or the code changes. Validate inside the activity, or "
    "pass workflow_failure_exception_types=[TypeError] to the Worker so that the run fails.",
    codes=("store-rejected", "refused"),
)


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="temporal/dev-server",
            factory="resume_conformance.adapters.temporal.adapter:TemporalAdapter",
            summary="Workflows and activities on a private development server",
            requires=("temporalio",),
            calls={
                "start": "Worker(...).run(), and client.start_workflow(..., id=...)",
                "recover": "Worker(...).run() on the same task queue",
                "reply": "handle.signal('answer', args=[prompt, answer])",
                "fork": "ResetWorkflowExecution to the task before the signal, without signals",
            },
            default=False,
            missing="" if shutil.which("temporal") else _NO_PROGRAM,
            known=(_UNDECODABLE,),
        )
    ]
