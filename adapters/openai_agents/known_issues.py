"""The known causes of the OpenAI Agents SDK's findings."""

from resume_conformance import Known

KNOWN = (
    Known(
        ["EO"],
        "Derive idempotency keys from your own data, such as an order's number, or run the agent "
        "on one of the SDK's integrations with a durable engine.",
        faults=["*-then-message"],
        id="openai-agents-call-unsaved",
        since="openai-agents 0.18.1 or earlier",
        title="A crash or a cancel in a tool leaves no trace of its call",
        explanation="""A session gets a tool call only together with its result. When the user
        writes again after a crash, the model cannot know that the tool has run, and calls it again
        with a new id. The SDK promises no recovery from a crash. We found no report of this.""",
        example="agent/new-message",
        reproduction="examples/reproductions/openai_agents_call_unsaved.py",
    ),
)
