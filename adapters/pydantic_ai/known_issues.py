"""The known causes of Pydantic AI's findings."""

from resume_conformance import Known

HISTORY = (
    Known(
        ["EO"],
        "Run the agent with DBOSDurability, and let its recovery end before the next message.",
        faults=["*-then-message"],
        id="pydantic-ai-run-unsaved",
        since="pydantic-ai-slim 1.39.0 or earlier",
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
_ANSWERS_OVERLAP = Known(
    ["CO"],
    "Hold a lock of your own on the conversation's id, from the store's load until its save.",
    codes=["consumed-twice", "answer-replaced"],
    id="pydantic-ai-answers-overlap",
    since="pydantic-ai-harness 0.78.0 or earlier",
    title="Answers that overlap each run the tool, and only their saves conflict",
    explanation="""A `ConversationStore` checks the revision when it saves, which is after the run.
    All answers but one end in `ConversationConflict`, each after its tool has run. The docstring of
    that error warns against running the turn again, which would repeat the calls once more.""",
    example="agent/racing-replies-2",
    reproduction="examples/reproductions/pydantic_ai_answers_overlap.py",
)
STORE = (*HISTORY, _ANSWERS_OVERLAP)
