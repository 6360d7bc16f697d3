"""The known causes of the findings of LangChain.js's agent."""

from dataclasses import replace

from resume_conformance import Known
from resume_conformance.adapters.langgraph_js.known_issues import (
    LOST_THREAD,
    OLD_FORK,
    OVERLAP,
    UNSAVED,
)

_SCRIPT = "examples/reproductions/langchain_js_agent.mjs"

KNOWN = (
    # The agent is a graph of LangGraph.js, and shares these causes with any other.
    replace(OVERLAP, example="agent/racing-replies-2"),
    replace(OLD_FORK, codes=["fork-not-taken-back"]),
    replace(UNSAVED, example="agent/lagging-store"),
    replace(LOST_THREAD, example="agent/reply-to-missing-run", reproduction=_SCRIPT),
    Known(
        ["CO"],
        "Answer with new Command({ resume: { [interrupt.id]: { decisions } } }).",
        codes=["answer-strayed"],
        id="langchain-js-yes-strays",
        title="A repeated yes approves the next call",
        explanation="""The documented answer, `{ resume: { decisions } }`, names neither a call nor
        an interrupt. If it arrives again, it decides on whatever waits by then.""",
        example="agent/stale-reply",
        reproduction=_SCRIPT,
    ),
    Known(
        ["EO", "LV"],
        "Add a wrapModelCall middleware that throws unless the answer's finish_reason is stop or "
        "tool_calls.",
        faults=["stream-cut", "token-limit*"],
        id="langchain-js-cut-call",
        title="A call that is cut off runs on half of its arguments, or not at all",
        explanation="""Nothing throws when the model's stream ends, or its tokens run out, inside a
        tool call. If the answer is streamed, its JSON is completed by a guess: `{"order": "10` runs
        for order 10, where the model meant 1042. If not, the agent ends as if it were done.""",
        example="agent/stream-cut",
        reproduction=_SCRIPT,
    ),
    Known(
        ["LV"],
        "Before you add a message, finish the thread's run: answer its interrupt, or call "
        "invoke(null, config).",
        codes=["history-refused"],
        faults=["*-then-message", "start-while-parked"],
        id="langchain-js-message-spoils-thread",
        title="A new message spoils a thread whose tool call is still open",
        explanation="""After a crash or a cancel in a tool, or while an approval waits, new input
        drops the pending task and keeps the model's call. The message is saved behind a call that
        has no result, which the model's API refuses with a 400.""",
        example="agent/new-message",
        reproduction=_SCRIPT,
    ),
    Known(
        ["LV"],
        "Before you resume, check that there is one decision for each of the actionRequests.",
        faults=["partial-answer"],
        id="langchain-js-short-answer-sticks",
        title="After too few decisions, the full answer is refused too",
        explanation="""The answer is saved before the middleware counts its decisions. The next
        answer gets the same error, since the saved one is used in its place.""",
        example="agent/partial-answer",
        reproduction=_SCRIPT,
    ),
)
