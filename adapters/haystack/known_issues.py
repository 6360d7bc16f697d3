"""The known causes of the findings of Haystack's agent."""

from resume_conformance import Known

KNOWN = (
    Known(
        ["EO"],
        "Derive idempotency keys from your own data, such as an order's number.",
        faults=["*-then-message"],
        id="haystack-run-unsaved",
        title="An agent's run that stops leaves no trace of its calls",
        explanation="""`Agent.run` gives its messages only when it ends. When the user writes again
        after a crash, the model cannot know that a tool has run, and calls it again. For runs that
        must survive a restart there is Hayhooks' durable execution, which is not tested here.""",
        example="agent/new-message",
        reproduction="examples/reproductions/haystack_agent_run_unsaved.py",
    ),
    Known(
        ["CV"],
        "Validate the arguments in the tool itself, for example with pydantic.validate_call.",
        codes=["invalid-seen"],
        id="haystack-arguments-unchecked",
        title="A tool runs on arguments that break its schema",
        explanation="""A tool's schema is shown to the model, and its arguments are not checked
        against it. A list that is given for a string reaches the function.""",
        example="agent/invalid-arguments",
        reproduction="examples/reproductions/haystack_arguments_unchecked.py",
    ),
)
