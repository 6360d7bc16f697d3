"""The known causes of the findings of LangChain's agent."""

from dataclasses import replace

from resume_conformance import Known
from resume_conformance.adapters.langgraph.known_issues import KNOWN as LANGGRAPH

_OLDEST = "langchain 1.0.0 or earlier"
_SCRIPTS = "examples/reproductions/langchain_"
_WAITING = f"{_SCRIPTS}while_waiting.py"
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
    *(
        replace(cause, example="agent/breakpoint", reproduction=_WAITING, workaround=_RECIPE)
        for cause in LANGGRAPH["async"]
        if cause.id == "langgraph-breakpoint-passed"
    ),
    Known(
        ["EO", "LV"],
        "Add a wrap_model_call middleware that raises if the model stopped at its token limit.",
        faults=["token-limit*"],
        id="langchain-token-limit-unnoticed",
        title="At the model's token limit, a tool runs on half of its arguments, or not at all",
        explanation="""Nothing raises when the model runs out of tokens inside a tool call. If the
        answer is streamed, its JSON is completed by a guess, and the tool runs on that. If not, the
        call goes to `invalid_tool_calls`, and the agent ends as if it were done. Only the message's
        `response_metadata` gives the reason.""",
        example="agent/token-limit-streamed",
        reproduction=f"{_SCRIPTS}token_limit.py",
        workaround=_RECIPE,
    ),
    Known(
        ["LV"],
        "While get_state shows an interrupt, refuse or hold back each new message.",
        codes=["history-refused"],
        faults=["start-while-parked"],
        id="langchain-message-while-waiting",
        title="A message spoils a thread that waits for an approval",
        explanation="""New input discards the interrupt and keeps the model's call. The message is
        saved behind a call that has no result, which OpenAI's and Anthropic's APIs refuse with a
        400. A retried first request does this too.""",
        example="agent/duplicate-start",
        reproduction=_WAITING,
        workaround=_RECIPE,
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
