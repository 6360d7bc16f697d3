"""The known causes of Mastra's findings."""

from resume_conformance import Known

_WORKFLOW = "examples/reproductions/mastra_workflow.mjs"
_AGENT = "examples/reproductions/mastra_agent.mjs"

_OVERLAP = Known(
    ["CO"],
    "Upgrade @mastra/core and its store, or let one call at a time resume each run.",
    codes=["consumed-twice", "answer-replaced"],
    id="mastra-resumes-overlap",
    title="In old releases, replies that overlap each run the steps that waited",
    explanation="""`resume` checked that the run was suspended, and did not claim it. To see it, run
    `approval/racing-replies-2` with `--with npm:@mastra/core@1.55.0`.""",
    upstream_report="https://github.com/mastra-ai/mastra/issues/20443",
)

WORKFLOW = (
    _OVERLAP,
    Known(
        ["CO"],
        "Put an id of the question in what you suspend with and in the answer. If they differ, "
        "suspend again.",
        codes=["answer-strayed"],
        id="mastra-answer-strays",
        title="A repeated answer is taken for the next question",
        explanation="""`resume` names a step, and not one suspension of it. So a second delivery
        answers the same step's next question, or its next round in a loop. With no `step`, it
        answers whichever step waits by then.""",
        example="loop/duplicate-reply",
        reproduction=_WORKFLOW,
    ),
    Known(
        ["PC", "EO"],
        "Hold a lock on the runId, and call start only if getWorkflowRunById finds no run.",
        faults=["duplicate-start", "start-while-parked"],
        id="mastra-start-runs-again",
        title="A start that is retried runs the workflow again",
        explanation="""`start` on a `runId` that has ended or is suspended begins at the first step,
        and replaces the run's snapshot. So a `runId` is no idempotency key.""",
        example="linear/duplicate-start",
        reproduction=_WORKFLOW,
    ),
    Known(
        ["EO", "LV"],
        "Work out the route in a step, and let the conditions only read its output.",
        faults=["router-error"],
        id="mastra-condition-error-ignored",
        title="A condition that throws counts as false, and the run succeeds without its branch",
        explanation="""`branch` logs the error of a condition and goes on. No route is taken, and
        the run's status is `success`.""",
        example="switch/router-raises",
        reproduction=_WORKFLOW,
    ),
    Known(
        ["CV", "LV"],
        "Pass only JSON between steps: dates as ISO strings, sets as arrays, bytes as base64.",
        codes=["store-rejected", "refused", "value-changed"],
        shapes=["value:*"],
        id="mastra-snapshot-is-json",
        title="A Date, Set, Map or Uint8Array makes a run fail after a crash or a pause",
        explanation="""A snapshot is plain JSON, and saving such a value in it throws nothing. The
        run works while its process lives. Once it is loaded, the next step's own `inputSchema`
        refuses what the value has become.""",
        example="values/datetime",
        reproduction=_WORKFLOW,
    ),
    Known(
        ["LV"],
        "Keep a step under its old id until no run waits in it.",
        faults=["redeploy-rename"],
        id="mastra-renamed-step",
        title="After the waiting step is renamed, its answer is dropped with no error",
        explanation="""`resume` with the old id runs the renamed step without the answer, and the
        run is suspended again.""",
        example="approval/redeploy-renames-step",
        reproduction=_WORKFLOW,
    ),
)

AGENT = (
    _OVERLAP,
    Known(
        ["EO"],
        "Derive idempotency keys from your own data, such as an order's number.",
        faults=["*-then-message"],
        id="mastra-call-unsaved",
        title="A crash in a tool leaves no trace of its call",
        explanation="""An agent's memory does not have a tool call while that tool runs. When the
        user writes again after a crash, the model calls it again, with a new id. A durable agent
        does the same, if the message comes before its recovery.""",
        example="agent/new-message",
        reproduction=_AGENT,
    ),
    Known(
        ["EO", "LV"],
        'Treat a result whose finishReason is "length" as an error.',
        faults=["token-limit*"],
        id="mastra-token-limit-unnoticed",
        title="At the model's token limit, the agent ends without its tool call",
        explanation="""When the model runs out of tokens inside a tool call, the call is dropped and
        nothing throws. Only `finishReason` tells this end from a complete one.""",
        example="agent/token-limit",
        reproduction=_AGENT,
    ),
)

DURABLE_AGENT = (
    *AGENT,
    Known(
        ["CO"],
        "Hold a lock on the runId, and approve only a toolCallId that listSuspendedRuns shows.",
        codes=["answer-strayed"],
        id="mastra-durable-yes-strays",
        title="A durable agent takes a repeated yes for the next call",
        explanation="""The yes names its `toolCallId`. If that call waits no more, a plain `Agent`
        refuses it, and a durable one approves whichever call of the run waits by then.""",
        example="agent/stale-reply",
        reproduction=_AGENT,
    ),
)

RECOVER_RESUME = (
    *AGENT,
    Known(
        ["PC", "EO"],
        "Send the toolCallId as an idempotency key, or use a durable agent.",
        codes=["step-repeated", "call-repeated"],
        announced="https://mastra.ai/docs/agents/human-in-the-loop",
        id="mastra-recover-resume-repeats",
        title="recoverResume runs an approved call again, though it has returned",
        explanation="""A plain `Agent` saves nothing between an answer and the run's next pause or
        end. So the recovery begins at the answer, however far the run had got. To see it, run
        `agent/kill-after-send` on `mastra/recover-resume`, which takes over a minute.""",
        reproduction=_AGENT,
    ),
)
