"""The known causes of the findings of Strands Agents."""

from resume_conformance import Known

_OLDEST = "strands-agents 1.51.0 or earlier"
_SCRIPT = "examples/reproductions/strands_crash_and_race.py"

_OVERLAP = Known(
    ["CO"],
    "Take a lock of your own on the session's id before you build the Agent, and hold it until "
    "the invocation ends.",
    codes=["consumed-twice", "answer-replaced"],
    id="strands-answers-overlap",
    since=_OLDEST,
    title="Answers that overlap each run the tool",
    explanation="""An `Agent` reads its session when it is built, and nothing claims an interrupt.
    Each process that answers it runs the tool, and so does a duplicate that arrives while the tool
    is at work. The report asks the docs to say that a lock is needed.""",
    example="agent/racing-replies-2",
    reproduction=_SCRIPT,
    upstream_report="https://github.com/strands-agents/docs/issues/480",
)
_ANSWER_UNSAVED = Known(
    ["LV"],
    "Save each answer yourself, and give it again after a crash. Use the toolUseId as an "
    "idempotency key, since the tool then runs again.",
    codes=["refused"],
    errors=["TypeError"],
    id="strands-answer-unsaved",
    since=_OLDEST,
    title="A crash in an approved tool loses the approval",
    explanation="""Nothing is saved between an answer and its tool's result, even with
    `save_latest_on="message"`. The restored agent still waits, and raises a `TypeError` for any
    input but that answer. With the default setting, this holds until the invocation ends. We found
    no report of this.""",
    example="agent/kill-after-reply",
    reproduction=_SCRIPT,
)
_UNSAVED = Known(
    ["PC", "EO", "LV"],
    'Pass save_latest_on="message" to the SnapshotSessionManager.',
    faults=["kill-*", "lagging-*"],
    announced="https://strandsagents.com/docs/api/python/strands.session.snapshot_session_manager/",
    id="strands-invocation-unsaved",
    since=_OLDEST,
    title="By default, a crash loses the whole invocation",
    explanation="""A snapshot is saved when an invocation ends. After a crash there is nothing to go
    on with, and when the user writes again, the model calls the tool again with a new id. We found
    no report of this.""",
    example="agent/new-message",
    reproduction=_SCRIPT,
    workaround="strands/per-message",
)
_SWARM_RESTARTS = Known(
    ["PC", "EO"],
    "Upgrade Strands Agents to 1.51.0 or later.",
    faults=["kill-*"],
    shapes=["handoff"],
    id="strands-swarm-redoes-agent",
    since="strands-agents 1.48.0 or earlier, and fixed by 1.51.0",
    title="In older releases, a restored Swarm runs a finished agent again",
    explanation="""After a crash in the agent that took the handoff, the agent that gave it runs
    again, and repeats its calls. To see it, run `agent/kill-after-handoff` with
    `--with 'strands-agents[openai]==1.48.0'`.""",
)
_CUT_STREAM = Known(
    ["EO", "LV"],
    "Upgrade Strands Agents to 1.48.0 or later.",
    codes=["effect-missing", "false-finish"],
    faults=["stream-cut"],
    id="strands-cut-stream-ends-run",
    since="strands-agents 1.20.0 or earlier, and fixed by 1.48.0",
    title="In older releases, a stream that ends inside a tool call ends the run as a success",
    explanation="A stream with no finish reason counts as `end_turn`, so its call never runs.",
    reproduction="examples/reproductions/older_releases/strands_cut_stream.py",
)

KNOWN = {
    "snapshot": (_OVERLAP, _ANSWER_UNSAVED, _UNSAVED),
    "per-message": (_OVERLAP, _ANSWER_UNSAVED),
    "checkpointing": (_OVERLAP, _ANSWER_UNSAVED),
    "file-session": (_OVERLAP, _ANSWER_UNSAVED, _SWARM_RESTARTS, _CUT_STREAM),
}
