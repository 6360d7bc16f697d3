"""The known causes of the AI SDK's findings."""

from resume_conformance import Known

_SCRIPT = "examples/reproductions/vercel_ai_agent.mjs"

KNOWN = (
    Known(
        ["EO"],
        "Derive idempotency keys from your own data, such as an order's number.",
        faults=["kill-then-message"],
        id="vercel-ai-call-unsaved",
        title="A crash in a tool leaves no trace of its call",
        explanation="""A step's messages are handed over only once its tools have returned. When the
        user writes again after a crash, the model calls the tool again, with a new id.""",
        example="agent/new-message",
        reproduction=_SCRIPT,
    ),
    Known(
        ["EO", "LV"],
        'Treat a stream whose finishReason is not "stop" or "tool-calls" as an error.',
        faults=["stream-cut"],
        id="vercel-ai-cut-stream-unnoticed",
        title="When the model's stream ends inside a tool call, the agent ends with no error",
        explanation="""The tool does not run, and the stream has no `error` part. Only
        `finishReason` tells this end from a complete one.""",
        example="agent/stream-cut",
        reproduction=_SCRIPT,
    ),
)
