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

_ALL = (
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
    *(
        replace(
            cause,
            properties=["EO", "LV"],
            faults=["lagging-start"],
            example="agent/lagging-start",
            workaround=_RECIPE,
        )
        for cause in LANGGRAPH["async"]
        if cause.id == "langgraph-async-unsaved"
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
        explanation="""When the model's stream ends cleanly inside a tool call, as through a proxy
        that gives up, the JSON that has arrived is completed by a guess. `{"order": "10` becomes a
        valid call for order 10, where the model meant order 1042, and nothing raises. When the
        connection drops, the client raises, and no tool runs.""",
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
        faults=["*-then-message"],
        id="langchain-message-after-crash",
        since=_OLDEST,
        title="After a crash or a cancel in a tool, a new message spoils the thread",
        explanation="""New input drops the tool's pending task and keeps the model's call. The
        message is saved behind a call that has no result, which OpenAI's and Anthropic's APIs
        refuse with a 400. We found no report of this in LangChain's own tracker.""",
        example="agent/new-message",
        reproduction=f"{_SCRIPTS}message_after_crash.py",
        workaround=_RECIPE,
    ),
)
_STALE_YES = Known(
    ["CO"],
    'Answer with Command(resume={interrupt_id: {"decisions": [...]}}), so that a stale answer '
    "reaches no other interrupt.",
    codes=["answer-strayed"],
    id="langchain-stale-yes",
    title="A repeated yes approves the next tool call",
    explanation="""`Command(resume={"decisions": [...]})`, the form in the middleware's own example,
    names no call. It answers whichever interrupt is open, so a second yes to a mail pays a
    refund.""",
    example="agent/stale-reply",
    reproduction=f"{_SCRIPTS}answers.py",
    workaround=_RECIPE,
)
_ANSWER_UNSAVED = Known(
    ["CO", "LV"],
    "Save each answer yourself, and give it again after a crash. Use the tool call's id as an "
    "idempotency key, since the tool then runs again.",
    codes=["answer-lost", "still-waiting"],
    id="langchain-per-call-answer-unsaved",
    title="In `per_call` mode, a crash in an approved tool loses the approval",
    explanation="""The approval and the tool share one task, and an answer that names its interrupt
    is saved only when that task ends. Recovery asks again about a call that may have taken effect,
    and edited arguments are gone.""",
    example="agent/kill-after-reply",
    reproduction=f"{_SCRIPTS}answers.py",
)
_OLD_FORK = Known(
    ["FD"],
    "Upgrade to langgraph 1.1.0 or later.",
    faults=["fork"],
    id="langchain-fork-replays-answer",
    since="langgraph 1.0.10 or earlier, and fixed in 1.1.0",
    title="In older releases, time travel to an approval uses its old answer",
    explanation="""`invoke(None, parked_config)` does not ask again, and the tool runs on the first
    yes. To see it, run `agent/fork` with `--with langgraph==1.0.5
    --with langgraph-prebuilt==1.0.5`.""",
)


def _without(*ids: str) -> tuple[Known, ...]:
    return tuple(cause for cause in _ALL if cause.id not in ids)


KNOWN = {
    "agent": (*_ALL, _STALE_YES, _OLD_FORK),
    "sync": (*_without("langgraph-async-unsaved"), _STALE_YES, _OLD_FORK),
    "per-call": (
        *_without("langgraph-async-unsaved", "langchain-short-answer-sticks"),
        _ANSWER_UNSAVED,
    ),
}
