"""The known causes of the findings of Google's ADK."""

from resume_conformance import Known

_OLDEST = "google-adk 2.10.0 or earlier"
_SCRIPT = "examples/reproductions/google_adk_calls_again.py"
_UNCHECKED = "examples/reproductions/google_adk_unchecked.py"

KNOWN = (
    Known(
        ["CO"],
        "Let one request at a time run each session, with a lock of your own, and use "
        "tool_context.function_call_id as an idempotency key.",
        codes=["consumed-twice", "answer-replaced"],
        id="google-adk-confirmation-twice",
        since=_OLDEST,
        title="A confirmation that comes again while its tool is at work runs the tool again",
        explanation="""A confirmation is used up only once its tool's result is saved. Of two
        answers that read the session at the same moment, one gets a `StaleSessionError`, but one
        that reads it a little later gets through. We found no report of this in the tracker of the
        Python package.""",
        example="agent/late-reply",
        reproduction=_SCRIPT,
    ),
    Known(
        ["EO"],
        "Before you send a new message, resume an unfinished invocation with "
        "run_async(invocation_id=...).",
        faults=["kill-then-message"],
        id="google-adk-call-dropped",
        since=_OLDEST,
        title="After a crash in a tool, a new message hides that call from the model",
        explanation="""The session has the call. Since it has no result, ADK leaves it out of the
        request and logs a warning, and the model calls the tool again with a new id. We found
        reports of the 400 that leaving it out prevents, and none of the repeated call.""",
        example="agent/new-message",
        reproduction=_SCRIPT,
    ),
    Known(
        ["EO", "LV"],
        "Keep tools that need confirmation on agents that cannot transfer, or have the model make "
        "one call in each turn.",
        codes=["effect-missing", "false-finish"],
        shapes=["handoff"],
        id="google-adk-transfer-drops-confirmation",
        title="A transfer in the same turn drops a request for confirmation",
        explanation="""When one answer of the model has both a call that needs confirmation and
        `transfer_to_agent`, the transfer goes ahead. Nobody is asked, the tool never runs, and the
        invocation ends as if all were done.""",
        example="agent/approval-beside-handoff",
        reproduction=_UNCHECKED,
    ),
    Known(
        ["CV"],
        "Validate a tool's arguments in its body, or in a before_tool_callback.",
        codes=["invalid-seen"],
        id="google-adk-arguments-unchecked",
        title="A tool runs on arguments of the wrong type",
        explanation="A `FunctionTool` that declares a `str` is called with the model's list.",
        example="agent/invalid-arguments",
        reproduction=_UNCHECKED,
    ),
    Known(
        ["CV"],
        "Before you resume, check that the newest event has an invocation_id.",
        codes=["silent-restart"],
        faults=["empty"],
        id="google-adk-empty-event",
        title="After an event is emptied, recovery repeats a finished call",
        explanation="""An event that holds `{}` loads with no error, and its `invocation_id` is
        empty. `run_async` with that id begins another invocation. The call whose result the event
        held is left out of the request, so the model makes it again.""",
        example="agent/empty-checkpoint",
        reproduction=_UNCHECKED,
    ),
)
