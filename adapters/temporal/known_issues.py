"""The known causes of Temporal's findings."""

from resume_conformance import Known

UNDECODABLE = Known(
    ["CV", "LV"],
    "Validate inside the activity, where an error is retried. Or pass "
    "workflow_failure_exception_types=[TypeError] to the Worker, so that the run fails.",
    codes=["store-rejected", "refused"],
    faults=["invalid-state"],
    id="temporal-result-unchecked",
    title="An activity result of the wrong type suspends the run",
    explanation="""The SDK checks a result against its declared type when the workflow decodes it,
    by which time it is in the history. No later step sees the value, but every replay fails with
    `Failed decoding arguments`. The run stays `RUNNING` until it is reset or the code changes.
    Suspending a run on an unexpected exception is Temporal's design.""",
    example="linear/invalid-state",
    reproduction="examples/reproductions/temporal_invalid_result.py",
)
