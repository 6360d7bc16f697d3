"""The known causes of the findings of LangChain's agent."""

from dataclasses import replace

from resume_conformance import Known
from resume_conformance.adapters.langgraph.known_issues import KNOWN as LANGGRAPH

_OLDEST = "langchain 1.0.0 or earlier"
_SCRIPTS = "examples/reproductions/langchain_"
_RECIPE = "workaround/langchain"
# The agent is a LangGraph graph, and shares these causes with any other.
_SHARED = {
    "langgraph-replies-overlap": "agent/conflicting-replies",
    "langgraph-async-unsaved": "agent/lagging-store",
}

KNOWN = (
    *(
        replace(cause, example=_SHARED[cause.id], workaround=_RECIPE)
        for cause in LANGGRAPH["async"]
        if cause.id in _SHARED
    ),
    Known(
        ["EO"],
        "Add a wrap_model_call middleware that raises if the answer has no finish_reason.",
        faults=["stream-cut"],
        id="langchain-cut-call-runs",
        since=_OLDEST,
        title="A tool runs on half of its arguments",
        explanation="""When the model's stream ends inside a tool call, the JSON that has arrived is
        completed by a guess. `{"order": "10` becomes a valid call for order 10, where the model
        meant order 1042, and nothing raises.""",
        example="agent/stream-cut",
        reproduction=f"{_SCRIPTS}cut_stream.py",
        upstream_report="https://github.com/langchain-ai/langchain/issues/39275",
        workaround=_RECIPE,
    ),
    Known(
        ["LV"],
        "Before you resume, check that there is one decision for each of the action_requests.",
        faults=["partial-answer"],
        id="langchain-short-answer-sticks",
        since=_OLDEST,
        title="After too few decisions, the full answer is refused too",
        explanation="""The answer is saved before `HumanInTheLoopMiddleware` counts its decisions.
        The next answer gets the same error, since the saved one is used in its place. We found no
        report of this.""",
        example="agent/partial-answer",
        reproduction=f"{_SCRIPTS}too_few_decisions.py",
        workaround=_RECIPE,
    ),
    Known(
        ["LV"],
        "Before you add a message, finish the interrupted run with invoke(None, config).",
        codes=["history-refused"],
        faults=["kill-then-message"],
        id="langchain-message-after-crash",
        since=_OLDEST,
        title="After a crash in a tool, a new message spoils the thread",
        explanation="""New input drops the tool's pending task and keeps the model's call. The
        message is saved behind a call that has no result, which OpenAI's and Anthropic's APIs
        refuse with a 400. We found no report of this in LangChain's own tracker.""",
        example="agent/new-message",
        reproduction=f"{_SCRIPTS}message_after_crash.py",
        workaround=_RECIPE,
    ),
)
