"""The known causes of the OpenAI Agents SDK's findings."""

from resume_conformance import Known

KNOWN = (
    Known(
        ["EO"],
        "Derive idempotency keys from your own data, such as an order's number, or run the agent "
        "on one of the SDK's integrations with a durable engine.",
        faults=["*-then-message"],
        id="openai-agents-call-unsaved",
        since="openai-agents 0.6.4 or earlier",
        title="A crash or a cancel in a tool leaves no trace of its call",
        explanation="""A session gets a tool call only together with its result. When the user
        writes again after a crash, the model cannot know that the tool has run, and calls it again
        with a new id. The SDK promises no recovery from a crash. We found no report of this.""",
        example="agent/new-message",
        reproduction="examples/reproductions/openai_agents_call_unsaved.py",
    ),
    Known(
        ["PC", "LV"],
        "Upgrade openai-agents to 0.9.1 or later.",
        codes=["step-repeated", "still-waiting"],
        shapes=["sub-agent"],
        id="openai-agents-inner-run-unsaved",
        since="openai-agents 0.8.0, and fixed in 0.9.1",
        title="Before 0.9.1, a restored sub-agent starts anew and asks again",
        explanation="""A `RunState` lacks the run of an agent that is called `as_tool`. To see it,
        run `agent/sub-agent` with `--with openai-agents==0.8.0 --exclude-newer 2026-02-06`.""",
        upstream_report="https://github.com/openai/openai-agents-python/issues/2487",
    ),
    Known(
        ["PC", "LV"],
        "Upgrade openai-agents to 0.19.0 or later.",
        codes=["step-repeated", "history-refused"],
        shapes=["handoff"],
        id="openai-agents-handoff-beside-approval",
        since="openai-agents 0.8.0, and fixed in 0.19.0",
        title="Before 0.19.0, a handoff beside an approval is dropped",
        explanation="""After the answer, the first agent's model is asked again. Before 0.12.2 it is
        also sent the handoff's call with no result, which OpenAI's API refuses with a 400. To see
        it, run `agent/approval-beside-handoff` with
        `--with openai-agents==0.18.1 --exclude-newer 2026-07-20`.""",
    ),
)
_CONTEXT_DROPS_ANSWER = Known(
    ["LV"],
    "Upgrade openai-agents to 0.20.0 or later, or resume with no `context`: the RunState has it.",
    codes=["still-waiting"],
    id="openai-agents-context-drops-answer",
    since="openai-agents 0.8.0, and fixed in 0.20.0",
    title="Before 0.20.0, a run that resumes with a context asks again",
    explanation="""Answers are kept in the wrapper of the run's context. A `context` given to
    `Runner.run` replaces that wrapper, so the call waits for approval once more. To see it, run
    `agent/approve` with `--with openai-agents==0.19.4`.""",
    upstream_report="https://github.com/openai/openai-agents-python/issues/4244",
)
WITH_CONTEXT = (_CONTEXT_DROPS_ANSWER, *KNOWN)
