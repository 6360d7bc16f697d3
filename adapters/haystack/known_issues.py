"""The known causes of the findings of Haystack's rows."""

from resume_conformance import Known

PIPELINE = (
    Known(
        ["LV"],
        "Upgrade to haystack-ai 3.1.0 or later, and make the snapshots anew.",
        codes=["refused"],
        faults=["exception"],
        shapes=["loop"],
        id="haystack-later-round-lost",
        since="haystack-ai 3.0.0 or earlier, and fixed in 3.1.0",
        title="In older releases, a loop cannot be resumed after its first round",
        explanation="""The snapshot does not say who sent each input, so on a second visit every
        component is blocked. Where a component follows the loop, the snapshot cannot even be
        saved, since it holds the marker for an output that was not given. To see it, run
        `loop/exception-second-round` with `--with haystack-ai==3.0.0`.""",
        upstream_report="https://github.com/deepset-ai/haystack/issues/12145",
    ),
)
AGENT = (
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
