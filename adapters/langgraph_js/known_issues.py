"""The known causes of LangGraph.js's findings."""

from resume_conformance import Known

_REPLIES, _RECOVERY, _DEPLOYED = (
    f"examples/reproductions/langgraph_js_{name}.mjs"
    for name in ("replies", "recovery", "deployed")
)

OVERLAP = Known(
    ["CO"],
    "Let one call at a time run each thread_id, with a lock of your own that all processes share.",
    codes=["consumed-twice", "answer-replaced"],
    id="langgraph-js-replies-overlap",
    title="Replies that overlap each run the step that waited",
    explanation="""Nothing locks a thread. Each process that answers an interrupt runs the step
    behind it, and a yes that races a no lets both through. So does a duplicate that arrives while
    that step is at work.""",
    example="approval/conflicting-replies",
    reproduction=_REPLIES,
)
UNSAVED = Known(
    ["EO", "LV"],
    'Use a StateGraph with durability: "sync", so that a step is saved before the next one starts.',
    faults=["lagging-*", "write-error"],
    id="langgraph-js-async-unsaved",
    title="With the default durability, a crash on a slow store charges twice",
    explanation="""The next step starts while the one before is still being saved. A crash then
    loses that step's result, and recovery makes a new key. If nothing was saved yet, recovery
    throws, though a call has been made.""",
    example="linear/lagging-store",
    reproduction=_RECOVERY,
)
LOST_THREAD = Known(
    ["CV", "LV"],
    "Before you answer, check that getState shows the interrupt.",
    codes=["silent-restart", "no-refusal", "damage-unnoticed"],
    faults=["reply-to-missing-run"],
    id="langgraph-js-answer-starts-thread",
    title="An answer to a lost thread starts a new run",
    explanation="""`new Command({ resume })` for a thread that the store lacks throws nothing, and
    the graph starts from its first node.""",
    example="approval/reply-to-missing-run",
    reproduction=_REPLIES,
)
_STRAY = Known(
    ["CO"],
    "Ask one question in each node, and answer it by its interrupt's id.",
    codes=["answer-strayed"],
    id="langgraph-js-answer-strays",
    title="A repeated answer is taken for the next question",
    explanation="""An answer that names no interrupt goes to whichever is open by then. Naming the
    id does not help within one node, since all of a node's interrupts have the same one.""",
    example="two-questions-one-step/duplicate-reply",
    reproduction=_REPLIES,
)
_FORK = Known(
    ["FD"],
    "Fork in two calls: invoke(null, parkedConfig), then answer the new interrupt.",
    codes=["fork-answer-ignored"],
    faults=["fork-with-answer"],
    id="langgraph-js-fork-keeps-answer",
    title="A fork that carries its answer keeps the old one",
    explanation="""`invoke(new Command({ resume }), parkedConfig)` on a finished run silently goes
    on with the first answer. The form with two calls passes.""",
    example="approval/fork-with-answer",
    reproduction=_REPLIES,
)
_ROUTER = Known(
    ["EO", "LV"],
    "Make the router a node of its own that returns new Command({ goto }).",
    codes=["false-finish", "effect-missing"],
    faults=["router-error"],
    id="langgraph-js-router-skipped",
    title="After a conditional edge throws, recovery ends the run as if it were complete",
    explanation="""The node's update is saved, so recovery takes the node as done and never routes.
    `invoke(null, config)` returns as usual, with the rest of the graph undone.""",
    example="switch/router-raises",
    reproduction=_RECOVERY,
)
_DATE = Known(
    ["CV"],
    "Keep dates in the state as ISO strings or numbers.",
    codes=["value-changed"],
    shapes=["value:datetime"],
    id="langgraph-js-date-becomes-string",
    title="A Date comes back as a string",
    explanation="""The default serializer restores a `Set` and a `Uint8Array`, but not a `Date`. The
    schema's `z.date()` is not applied to what is loaded, so a node gets a string only after a crash
    or a pause.""",
    example="values/datetime",
    reproduction=_RECOVERY,
)
_STATELESS = Known(
    ["CV", "LV"],
    "Check the result for every step's work.",
    faults=["stateless"],
    id="langgraph-js-stateless",
    title="A run whose checkpoint lost its state ends as if it were complete",
    explanation="""A checkpoint without `channel_values` is read as an empty one. No node is due, so
    recovery returns at once with work undone.""",
    example="linear/stateless-checkpoint",
    reproduction=_RECOVERY,
)
_STARTED_TWICE = Known(
    ["PC", "EO"],
    "Hold a lock on the thread_id, and send the input only if getState finds no checkpoint.",
    faults=["duplicate-start", "start-while-parked"],
    id="langgraph-js-start-runs-again",
    title="A start that is retried runs the graph again",
    explanation="""Input on an existing thread begins its next run. So a `thread_id` is no
    idempotency key: a retried request repeats every step, and discards an open question.""",
    example="linear/duplicate-start",
    reproduction=_DEPLOYED,
)
_BREAKPOINT = Known(
    ["CO"],
    "Ask for approvals with interrupt(). At a static breakpoint, call invoke only to release it.",
    codes=["unanswered-entry"],
    shapes=["breakpoint"],
    id="langgraph-js-breakpoint-passed",
    title="Recovery, or a repeated answer, passes a static breakpoint",
    explanation="""`invoke(null, config)` both recovers a run and releases `interruptBefore`. An
    answer to an interrupt that has had its answer does the same.""",
    example="breakpoint/duplicate-reply",
    reproduction=_DEPLOYED,
)
_RENAMED = Known(
    ["CV", "LV"],
    "Keep a node or a task under its old name until no thread waits in it.",
    faults=["redeploy-rename"],
    id="langgraph-js-renamed-node",
    title="After the waiting node is renamed, its answer is dropped with no error",
    explanation="""The new graph finds no node due, so `invoke` returns as if the run were complete.
    In the Functional API, a renamed task ignores the answer and asks again.""",
    example="approval/redeploy-renames-step",
    reproduction=_DEPLOYED,
)
_TASK_REDONE = Known(
    ["PC", "EO"],
    "Upgrade @langchain/langgraph.",
    codes=["step-repeated", "call-repeated"],
    shapes=["nested"],
    id="langgraph-js-nested-task-redone",
    title="In old releases, a subgraph redoes its finished tasks",
    explanation="""After a pause inside a nested graph or entrypoint, its finished tasks run again.
    To see it, run `nested/reply` with `--with npm:@langchain/langgraph@1.4.9`.""",
    upstream_report="https://github.com/langchain-ai/langgraphjs/issues/2667",
)
_OLD_SCRIPT = "examples/reproductions/older_releases/langgraph_js_1_0.mjs"
OLD_FORK = Known(
    ["FD"],
    "Upgrade @langchain/langgraph.",
    codes=["fork-answer-ignored"],
    faults=["fork"],
    id="langgraph-js-old-fork-does-not-ask",
    title="In old releases, a fork from a question takes the first answer",
    explanation="""`invoke(null, parkedConfig)` on a finished run does not ask again. To see it,
    run `approval/fork` with `--with npm:@langchain/langgraph@1.0.7`.""",
    reproduction=_OLD_SCRIPT,
)
_OLD_SCHEMA = Known(
    ["CV"],
    "Upgrade @langchain/langgraph, and declare the state as a StateSchema.",
    codes=["invalid-seen", "default-missing"],
    id="langgraph-js-old-schema-ignored",
    title="In old releases, the state's types and defaults are not applied",
    explanation="""The state is a plain Zod object. A node's update is not checked against it, and
    a field that a saved run lacks does not get its default. To see it, run `linear/invalid-state`
    with `--with npm:@langchain/langgraph@1.0.7`.""",
    reproduction=_OLD_SCRIPT,
)
_OLD_BYTES = Known(
    ["CV"],
    "Upgrade @langchain/langgraph, or keep bytes in the state as Base64.",
    codes=["value-changed"],
    shapes=["value:bytes"],
    id="langgraph-js-old-bytes-become-object",
    title="In old releases, a Uint8Array comes back as a plain object",
    explanation="""It has a key for each byte, and only after a crash or a pause. To see it, run
    `values/bytes` with `--with npm:@langchain/langgraph@1.0.7`.""",
    reproduction=_OLD_SCRIPT,
)

_BOTH = (OVERLAP, UNSAVED, LOST_THREAD, _STRAY, _DATE, _STATELESS, _STARTED_TWICE, _RENAMED)
KNOWN = {
    "sqlite": (*_BOTH, _FORK, _ROUTER, _BREAKPOINT, OLD_FORK, _OLD_SCHEMA, _OLD_BYTES),
    "functional": (*_BOTH, _TASK_REDONE, _OLD_BYTES),
}
