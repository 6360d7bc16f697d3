"""The Temporal row of the matrix."""

import shutil

from resume_conformance import Target
from resume_conformance.adapters.temporal import known_issues

_NO_PROGRAM = (
    "the `temporal` program is not on the PATH; install the Temporal CLI with "
    "`brew install temporal` or `conda install -c conda-forge temporalio-cli`"
)


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="temporal/dev-server",
            factory="resume_conformance.adapters.temporal.adapter:TemporalAdapter",
            summary="Workflows and activities on a private development server",
            requires=("temporalio>=1.22.0",),
            calls={
                "start": "Worker(...).run(), and client.start_workflow(..., id=...)",
                "recover": "Worker(...).run() on the same task queue",
                "reply": "handle.signal('answer', args=[prompt, answer])",
                "fork": "ResetWorkflowExecution to the task before the signal, without signals",
            },
            default=False,
            missing="" if shutil.which("temporal") else _NO_PROGRAM,
            known=(known_issues.UNDECODABLE,),
        )
    ]
