"""The known causes of Agno's findings."""

from resume_conformance import Known

_SCRIPT = "examples/reproductions/agno_calls_again.py"
_RECOVERY = "https://docs.agno.com/examples/agents/checkpointing/crash-recovery"

_RETRIED = Known(
    ["PC", "EO"],
    "Leave the Agent's retries at 0, and set retries on the model.",
    faults=["model-outage"],
    id="agno-retry-runs-tools-again",
    title="An agent's retry runs its finished tools again",
    explanation="""`Agent(retries=N)` repeats the whole run when a request to the model fails. The
    results of its tools are dropped, so the model calls them again with new ids. With
    `checkpoint="tool-batch"` and history in the context, the retry shows it those calls.""",
    example="agent/model-outage",
    reproduction=_SCRIPT,
    upstream_report="https://github.com/agno-agi/agno/issues/10366",
)
_RUN_UNSAVED = Known(
    ["LV"],
    'Pass checkpoint="tool-batch" to the Agent.',
    faults=["kill-on-entry"],
    errors=["RunNotFoundError"],
    announced=_RECOVERY,
    id="agno-run-unsaved",
    title="By default, a crash loses the whole run",
    explanation="A run is saved when it ends or pauses. After a crash there is none to continue.",
    example="agent/kill-in-model",
    reproduction=_SCRIPT,
    workaround="agno/tool-batch",
)
_SHARED = (
    Known(
        ["EO", "LV"],
        "Let runs end before a shutdown, and derive idempotency keys from your own data.",
        faults=["sigterm-in-call", "cancel-then-message", "close-then-message"],
        id="agno-cancelled-run-lost",
        title="A run that is stopped in a tool cannot go on, and its call is forgotten",
        explanation="""A `KeyboardInterrupt`, such as a handler of SIGTERM may raise, marks the run
        as cancelled, and `continue_run` refuses it for good. The model is not shown its call. So
        when the user writes again, the tool runs again with a new id.""",
        example="agent/cancelled",
        reproduction=_SCRIPT,
    ),
    Known(
        ["FD"],
        "Fork with an Agent that does not add history to the context.",
        faults=["fork"],
        id="agno-fork-sees-its-source",
        title="A fork is shown the run that it goes back on",
        explanation="""With `add_history_to_context`, the source of a fork counts as an earlier run
        of the session. The model sees that the tool has run, and does not ask again.""",
        example="agent/fork",
        reproduction=_SCRIPT,
    ),
    Known(
        ["CO"],
        "Take a lock of your own on the run's id, and hold it until continue_run returns.",
        codes=["consumed-twice", "answer-replaced"],
        faults=["racing-*", "*-replies", "late-reply"],
        id="agno-answers-overlap",
        title="Answers that overlap each run the tool",
        explanation="""Nothing claims a paused run, and its row stays as it is while the approved
        tool is at work. Each `continue_run` that reads the row in that time runs the tool.""",
        example="agent/racing-replies-2",
        reproduction=_SCRIPT,
    ),
    Known(
        ["CO", "LV"],
        "Save each answer yourself, and give it again after a crash. Use the tool call's id as an "
        "idempotency key, since the tool then runs again.",
        codes=["answer-lost", "still-waiting"],
        faults=["kill-*"],
        id="agno-answer-unsaved",
        title="A crash after an approval loses the answer, and the tool's result",
        explanation="""An approved tool runs outside the batches that `checkpoint="tool-batch"`
        saves. Until the model's next answer is dealt with, the store still shows a paused run.
        So the person is asked again, and a second yes runs the tool again.""",
        example="agent/kill-after-send",
        reproduction=_SCRIPT,
    ),
    Known(
        ["EO", "LV"],
        "Before continue_run, check that your requirements answer each of the stored run's "
        "active_requirements.",
        codes=["effect-missing", "false-finish"],
        faults=["partial-answer", "duplicate-reply"],
        id="agno-unanswered-is-rejected",
        title="A call that has had no answer is rejected, and the run completes",
        explanation="""`continue_run` takes every waiting call that is not confirmed for a no. So an
        answer to one of two calls rejects the other, and a repeated yes rejects the next call that
        waits. Nothing raises, and the run's status is `COMPLETED`.""",
        example="agent/partial-answer",
        reproduction=_SCRIPT,
    ),
    Known(
        ["PC", "EO"],
        "Look the run_id up with get_run_output before you start a run with it.",
        faults=["start-while-parked"],
        id="agno-start-runs-again",
        title="A start that is retried runs the agent again",
        explanation="""A `run_id` that the session already has starts another run, so the id is no
        idempotency key.""",
        example="agent/duplicate-start",
        reproduction=_SCRIPT,
    ),
    Known(
        ["EO", "LV"],
        "Derive idempotency keys from your own data, such as an order's number, and start the run "
        "again if the session does not have it.",
        faults=["kill-*", "lagging-*"],
        announced=_RECOVERY,
        id="agno-call-unsaved",
        title="A crash in a tool leaves no trace of its call",
        explanation="""Even `checkpoint="tool-batch"` saves only after a batch of tools has ended.
        A crash in the first batch leaves no run to continue. When the user writes again, the model
        calls the tool again with a new id.""",
        example="agent/kill-in-tool",
        reproduction=_SCRIPT,
    ),
)
_MCP_UNASKED = Known(
    ["CO"],
    "Upgrade to agno 2.4.8 or later.",
    codes=["unanswered-entry", "rejected-ran"],
    shapes=["mcp"],
    id="agno-mcp-tool-unasked",
    since="agno 2.3.21 or earlier, and fixed by 2.4.8",
    title="In older releases, an MCP tool runs without its approval",
    explanation="""`MCPTools` takes `requires_confirmation_tools`, and does not apply it. To see it,
    run `agent/mcp-approve` with `--with 'agno[mcp]==2.3.21' --with 'mcp<2'`.""",
)
_DELEGATES_AGAIN = Known(
    ["PC"],
    "Derive the idempotency keys of a member's tools from your own data.",
    faults=["kill-*"],
    shapes=["handoff", "sub-agent"],
    id="agno-team-delegates-again",
    title="After a crash in a member, a team delegates anew",
    explanation="""A delegation is one tool call of the leader, and `checkpoint="tool-batch"` saves
    nothing of it until it ends. So the leader's model is asked again, and the member starts from
    nothing, also with the tools that it had finished.""",
    example="agent/kill-after-handoff",
    reproduction="examples/reproductions/agno_team_delegates_again.py",
)

KNOWN = {
    "agent": (_RETRIED, _RUN_UNSAVED, *_SHARED, _MCP_UNASKED),
    "tool-batch": (*_SHARED, _DELEGATES_AGAIN),
}
