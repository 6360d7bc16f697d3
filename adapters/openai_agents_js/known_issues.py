"""The known causes of the findings of the OpenAI Agents SDK for JavaScript."""

from resume_conformance import Known

KNOWN = (
    Known(
        ["EO"],
        "Derive idempotency keys from your own data, such as an order's number.",
        faults=["kill-then-message"],
        id="openai-agents-js-call-unsaved",
        title="A crash in a tool leaves no trace of its call",
        explanation="""Neither a result nor a session has a tool call while that tool runs. When the
        user writes again after a crash, the model calls it again, with a new id.""",
        example="agent/new-message",
        reproduction="examples/reproductions/openai_agents_js_call_unsaved.mjs",
    ),
)
