"""The known causes of Temporal's findings."""

from resume_conformance import Known

_OLDEST = "temporalio 1.22.0 or earlier"

UNDECODABLE = Known(
    ["CV", "LV"],
    "Validate inside the activity, where an error is retried. Or pass "
    "workflow_failure_exception_types=[TypeError] to the Worker, so that the run fails.",
    codes=["store-rejected", "refused"],
    faults=["invalid-state"],
    id="temporal-result-unchecked",
    since=_OLDEST,
    title="An activity result of the wrong type suspends the run",
    explanation="""The SDK checks a result against its declared type when the workflow decodes it,
    by which time it is in the history. No later step sees the value, but every replay fails with
    `Failed decoding arguments`. The run stays `RUNNING` until it is reset or the code changes.
    Suspending a run on an unexpected exception is Temporal's design.""",
    example="linear/invalid-state",
    reproduction="examples/reproductions/temporal_invalid_result.py",
)
STARTED_TWICE = Known(
    ["PC", "EO"],
    "Start with id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE.",
    faults=["duplicate-start"],
    announced="https://docs.temporal.io/workflow-execution/workflowid-runid",
    id="temporal-id-reused",
    title="By default, the id of a finished workflow starts it again",
    explanation="""An id is refused only while its workflow is open. A start that is retried after
    the workflow has ended makes a new run, which repeats every activity.""",
    example="linear/duplicate-start",
    reproduction="examples/reproductions/temporal_start_twice.py",
)
DUPLICATE_SIGNAL = Known(
    ["CO"],
    "Send each answer as an Update whose id names its question. The server then drops duplicates.",
    codes=["answer-strayed"],
    announced="https://docs.temporal.io/handling-messages#exactly-once-message-processing",
    id="temporal-signal-repeats",
    since=_OLDEST,
    title="A signal that is sent twice arrives twice",
    explanation="""A workflow that keeps only the latest answer takes the duplicate for the next
    question. Temporal leaves it to the workflow to recognise a repeated signal, as
    `temporal/dev-server` does by keeping each answer under its question.""",
    example="two-questions/duplicate-reply",
    reproduction="examples/reproductions/temporal_duplicate_signal.py",
    workaround="temporal/updates",
)
DAMAGED_HISTORY = Known(
    ["LV"],
    "Alert on the server's logged errors, and on runs whose history stops growing.",
    codes=["hung"],
    faults=["cut", "empty"],
    id="temporal-damaged-history-waits",
    since=_OLDEST,
    title="A run whose stored history is damaged stays `RUNNING`",
    explanation="""The server cannot read the history, so no worker can replay it. Nothing is done
    twice, but the run does not fail, and a client that awaits its result gets no error.""",
    example="linear/damaged-checkpoint",
    reproduction="examples/reproductions/temporal_damaged_history.py",
)
