"""The known causes of Pydantic AI's findings."""

from resume_conformance import Known

HISTORY = (
    Known(
        ["EO"],
        "Run the agent with DBOSDurability, and let its recovery end before the next message.",
        faults=["*-then-message"],
        id="pydantic-ai-run-unsaved",
        since="pydantic-ai-slim 2.14.0 or earlier",
        title="A crash loses the whole run's messages",
        explanation="""The docs save the messages from a run's result. When the user writes again
        after a crash, the model cannot know that a tool has run, and calls it again with a new id.
        A cancel does the same. For crashes the docs refer to durable execution, and DBOS does
        recover the run. But nothing holds a new message back until that recovery has ended. We
        found no report of this.""",
        example="agent/new-message",
        reproduction="examples/reproductions/pydantic_ai_run_unsaved.py",
    ),
)
