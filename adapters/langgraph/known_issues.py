"""The known causes of LangGraph's findings."""

from dataclasses import replace

from resume_conformance import Known

_OLDEST = "langgraph 0.6.0 or earlier"
_DOCS = "https://docs.langchain.com/oss/python/langgraph"
_SCRIPTS = "examples/reproductions/langgraph_"
_RECIPE = "workaround/langgraph"
_LOST_WORK = ("step-repeated", "state-lost", "*-doubled", "answer-lost", "still-waiting")

_OVERLAP = Known(
    ["CO"],
    "Let one call at a time run each thread_id, with a lock of your own.",
    codes=["consumed-twice", "answer-replaced"],
    id="langgraph-replies-overlap",
    since=_OLDEST,
    title="Replies that overlap each run the step that waited",
    explanation="""Nothing locks a thread. When 2 or 16 processes, or 64 threads, answer one
    interrupt, each runs the step behind it, and a yes that races a no lets both through. So does a
    duplicate that arrives while that step is at work. The thread is left with two branches, and an
    answer to the older one's next question is silently dropped.""",
    example="approval/conflicting-replies",
    reproduction=f"{_SCRIPTS}racing_replies.py",
    workaround=_RECIPE,
)
_STRAY = Known(
    ["CO"],
    "Before you answer, check that invoke(None, config) returns an interrupt with that id and "
    "that value. Then answer with Command(resume={interrupt_id: answer}).",
    codes=["answer-strayed"],
    id="langgraph-answer-strays",
    since=_OLDEST,
    title="A repeated answer is taken for the next question",
    explanation="""A second delivery of `Command(resume=answer)` answers whichever question is open
    by then. Naming the interrupt's id prevents that between nodes, but not within one: the id of a
    node's first interrupt is also accepted for its later ones.""",
    example="two-questions-one-step/duplicate-reply",
    reproduction=f"{_SCRIPTS}stray_replies.py",
    workaround=_RECIPE,
)
_LOST_THREAD = Known(
    ["CV", "LV"],
    "Before you answer, call invoke(None, config), which raises if the thread is gone.",
    codes=["silent-restart", "no-refusal"],
    faults=["reply-to-missing-run"],
    id="langgraph-answer-starts-thread",
    since=_OLDEST,
    title="An answer to a lost thread starts a new run",
    explanation="""`Command(resume=...)` for a thread that the store lacks raises nothing, and the
    graph starts from its first node. A graph that needs input fails on the missing input.""",
    example="approval/reply-to-missing-run",
    reproduction=f"{_SCRIPTS}stray_replies.py",
    workaround=_RECIPE,
)
_FORK = Known(
    ["FD"],
    "Fork in two calls: invoke(None, parked_config), then answer the new interrupt.",
    codes=["fork-answer-ignored"],
    faults=["fork-with-answer"],
    id="langgraph-fork-keeps-answer",
    since="langgraph 0.6.5",
    title="A fork that carries its answer keeps the old one",
    explanation="""`invoke(Command(resume=...), parked_config)` on a finished run silently goes on
    with the first answer. This one-call form is the one that the paper tests. LangGraph documents
    the form with two calls, which is `approval/fork`, and that passes.""",
    example="approval/fork-with-answer",
    reproduction=f"{_SCRIPTS}fork_keeps_answer.py",
    workaround=_RECIPE,
)
_INVALID = Known(
    ["CV"],
    "Validate the update against the schema inside the node, before you return it.",
    announced=f"{_DOCS}/use-graph-api",
    faults=["invalid-state"],
    id="langgraph-output-unchecked",
    since=_OLDEST,
    title="An invalid update is saved, and the thread is lost",
    explanation="""A node's output is not checked against the Pydantic schema until the next node
    loads it. By then it is saved, and recovery and `get_state` both raise. From a last node, it
    reaches the result. The docs say that outputs are not validated, and do not mention the lost
    thread.""",
    example="linear/invalid-state",
    reproduction=f"{_SCRIPTS}invalid_state.py",
    workaround=_RECIPE,
)
_ROUTER = Known(
    ["EO", "LV"],
    "Make the router a node of its own that returns Command(goto=...). Recovery runs that again.",
    codes=["false-finish", "effect-missing"],
    faults=["router-error", "invalid-state"],
    shapes=["switch", "loop"],
    id="langgraph-router-skipped",
    since=_OLDEST,
    title="After a conditional edge raises, recovery ends the run as if it were complete",
    explanation="""The node's update is saved with the error, so recovery takes the node as done
    and never routes. `invoke(None, config)` returns as usual, with the rest of the graph undone.
    Any exception in a router does this, and so does an invalid update just before one, as in
    [this saved scenario](../examples/reproductions/langgraph_router_error.json).""",
    example="switch/router-raises",
    reproduction=f"{_SCRIPTS}router_error.py",
    workaround=_RECIPE,
    upstream_report="https://github.com/langchain-ai/langgraph/issues/8834",
)
_SUBGRAPH_WRITE = Known(
    ["LV"],
    "Before you answer, call invoke(None, config), which saves the question again.",
    codes=["still-waiting"],
    faults=["write-error"],
    shapes=["nested"],
    id="langgraph-subgraph-write-hidden",
    since=_OLDEST,
    title="A subgraph hides a failed write, and then drops the answer",
    explanation="""If the write of a subgraph's interrupt raises, `invoke` raises nothing and shows
    the question. The first answer to it is ignored, and the run asks again.""",
    example=f"{_SCRIPTS}subgraph_write_error.json",
    reproduction=f"{_SCRIPTS}subgraph_write_error.py",
    workaround=_RECIPE,
)
_TUPLE = Known(
    ["CV"],
    "Pass the result of invoke through the schema, or declare a list.",
    codes=["value-changed"],
    shapes=["value:tuple"],
    id="langgraph-tuple-becomes-list",
    since=_OLDEST,
    title="A tuple comes back as a list",
    explanation="""The default serializer loads `(7, "seven")` as `[7, "seven"]`. A Pydantic schema
    converts it back for nodes, but not in the result of `invoke`.""",
    example="values/tuple",
    reproduction=f"{_SCRIPTS}tuple_becomes_list.py",
    workaround=_RECIPE,
)
_DERIVED_FIELD = Known(
    ["CV"],
    "Make a derived field of a dataclass a property, or let the constructor take it.",
    codes=["value-changed", "value-dropped"],
    shapes=["value:derived-field"],
    id="langgraph-dataclass-not-rebuilt",
    title="A dataclass with a derived field comes back as a dict, or as `None`",
    explanation="""The serializer passes every field to the constructor, also one with `init=False`,
    and only logs the error. The node then gets a plain dict. With langgraph-checkpoint 4.2.0 it
    gets `None`, so a step that checks for the value is silently skipped.""",
    example="values/derived-field",
    reproduction=f"{_SCRIPTS}derived_field.py",
)
_STARTED_TWICE = Known(
    ["PC", "EO"],
    "Hold a lock on the thread_id, and send the input only if get_state finds no checkpoint.",
    faults=["duplicate-start", "start-while-parked"],
    id="langgraph-start-runs-again",
    title="A start that is retried runs the graph again",
    explanation="""Input on an existing thread begins its next run, which is how a conversation goes
    on. So a `thread_id` is no idempotency key: a retried request repeats every step, and discards
    an open question.""",
    example="linear/duplicate-start",
    reproduction=f"{_SCRIPTS}deployed.py",
    workaround=_RECIPE,
)
_BREAKPOINT = Known(
    ["CO"],
    "Ask for approvals with interrupt(). At a static breakpoint, call invoke only to release it.",
    announced=f"{_DOCS}/interrupts",
    codes=["unanswered-entry"],
    shapes=["breakpoint"],
    id="langgraph-breakpoint-passed",
    title="Recovery, or a repeated answer, passes a static breakpoint",
    explanation="""`invoke(None, config)` both recovers a run and releases `interrupt_before`. So a
    job that recovers unfinished threads approves whatever waits there. A `Command(resume=...)` for
    an interrupt that has had its answer does the same. The docs offer static breakpoints for
    debugging, and advise against them for approvals.""",
    example="breakpoint/recover-parked",
    reproduction=f"{_SCRIPTS}deployed.py",
    workaround=_RECIPE,
)
_RENAMED = Known(
    ["CV", "LV"],
    "Keep a node or a task under its old name until no thread waits in it.",
    faults=["redeploy-rename"],
    id="langgraph-renamed-node",
    title="After the waiting node is renamed, its answer is dropped with no error",
    explanation="""The new graph finds no node due, so `invoke` returns as if the run were complete.
    In the Functional API, a renamed task ignores the answer and asks again.
    [The docs](https://docs.langchain.com/oss/python/langgraph/backward-compatibility)
    warn against this rename, and say that the run fails.""",
    example="approval/redeploy-renames-step",
    reproduction=f"{_SCRIPTS}deployed.py",
    workaround=_RECIPE,
)
_ASYNC = Known(
    ["EO"],
    'Pass durability="sync", so that a step is saved before the next one starts.',
    announced=f"{_DOCS}/durable-execution#durability-modes",
    faults=["lagging-store", "write-error"],
    id="langgraph-async-unsaved",
    since=_OLDEST,
    title="With the default durability, a crash on a slow store charges twice",
    explanation="""With `durability="async"`, the next node starts while the one before is still
    being saved. A crash then loses that node's result, and recovery makes a new key.""",
    example="linear/lagging-store",
    reproduction=f"{_SCRIPTS}unsaved_work.py",
    workaround=_RECIPE,
)
_EXIT = Known(
    ["PC", "EO", "CO", "LV"],
    'Pass durability="sync" to survive a crash.',
    codes=_LOST_WORK,
    announced=_ASYNC.announced,
    id="langgraph-exit-unsaved",
    since=_OLDEST,
    title='With `durability="exit"`, a crash loses all work since the last pause',
    explanation="""Nothing is saved until the graph exits. After a crash there is nothing to
    recover, or the run asks again for an answer that it has acted on.""",
    example="approval/kill-after-reply",
    reproduction=f"{_SCRIPTS}unsaved_work.py",
    workaround=_RECIPE,
)
_MEMORY = Known(
    ["PC", "EO", "FD", "CV", "CO", "RD", "LV"],
    "Use a saver on a database.",
    announced="https://reference.langchain.com/python/langgraph.checkpoint/memory/InMemorySaver",
    id="langgraph-memory-lost",
    since=_OLDEST,
    title="`InMemorySaver` ends with its process",
    explanation="""A new process finds no checkpoint. Recovery raises, and an answer starts the run
    anew. The docs offer this saver only for debugging and tests.""",
    example="linear/kill-between-steps",
    workaround=_RECIPE,
)
_TASKS_UNSAVED = Known(
    ["EO"],
    'Use a StateGraph with durability="sync", which does wait.',
    faults=["lagging-store", "write-error"],
    id="langgraph-task-unsaved",
    since=_OLDEST,
    title='The Functional API does not wait for its saves, even with `durability="sync"`',
    explanation="""The next task starts while the result of the one before is still being written,
    or after that write has failed. A crash then loses the result, recovery makes a new key, and
    the customer is charged twice.""",
    example="linear/lagging-store",
    reproduction=f"{_SCRIPTS}unsaved_work.py",
    workaround=_RECIPE,
)
_NESTED_ENTRYPOINT = Known(
    ["PC", "EO"],
    "Upgrade LangGraph to 1.2.16 or later.",
    codes=["step-repeated", "call-repeated"],
    shapes=["nested"],
    id="langgraph-nested-entrypoint-redone",
    since=f"{_OLDEST}, and fixed in 1.2.16",
    title="Before 1.2.16, a nested entrypoint redoes its finished tasks",
    explanation="""After a pause or a crash inside an `@entrypoint` that another one called, its
    finished tasks run again. To see it, run `nested/reply` with `--with langgraph==1.2.9`.""",
)
_POSTGRES_STATELESS = Known(
    ["CV", "LV"],
    "Before you recover, check that the checkpoint holds each edge in its updated_channels.",
    faults=["stateless"],
    id="langgraph-postgres-stateless",
    since="langgraph 0.6.10 with langgraph-checkpoint-postgres 2.0.25; 0.6.8 with 2.0.23 passes",
    title="`PostgresSaver` finishes a run whose checkpoint lost its state",
    explanation="""A checkpoint without `channel_values` is read as an empty one. No node is due,
    so recovery returns at once with work undone. `SqliteSaver` raises.""",
    example="linear/stateless-checkpoint",
    reproduction=f"{_SCRIPTS}postgres_stateless.py",
    workaround=f"{_RECIPE}-postgres",
)
_REMIT_CLAIM = Known(
    ["LV"],
    "Delete the thread's rows from the table remit_claims while no process runs it.",
    errors=["RemitConsumeConflict"],
    id="remit-claim-kept",
    since="remit-contract 0.1.1 or earlier",
    title="REMIT never releases a parked checkpoint, which strands the run",
    explanation="""REMIT makes forks and races between processes pass. Its gate claims a parked
    checkpoint for the first saver object that loads it, and never lets go. So the right answer is
    refused for ever after a recovery of the parked run, a duplicate of an earlier answer, or a
    crash while an answer is being applied. So is the second answer at one checkpoint, as with
    parallel questions or two in one node.""",
    example="approval/recover-parked",
    reproduction=f"{_SCRIPTS}remit_gate.py",
)
_REMIT_GAPS = Known(
    ["CO"],
    _OVERLAP.advice,
    codes=_OVERLAP.codes,
    id="remit-gate-gaps",
    since="remit-contract 0.1.1 or earlier",
    title="REMIT lets threads and late duplicates through",
    explanation="""Threads that share a saver share its claim, so all 64 replies take effect. A
    duplicate that arrives while the gated step is at work runs that step again.""",
    example="approval/late-reply",
    reproduction=f"{_SCRIPTS}remit_gate.py",
)
_REMIT_INVALID = Known(
    ["CV"],
    _INVALID.advice,
    faults=["invalid-state"],
    id="remit-pending-write-unchecked",
    since="remit-contract 0.1.1 or earlier",
    title="REMIT refuses an invalid checkpoint, but keeps the write that made it",
    explanation="The node's pending write is saved, and every recovery is refused on it.",
    example="linear/invalid-state",
    reproduction=f"{_SCRIPTS}remit_gate.py",
)
_SAVER_LOST_ALL = Known(
    ["LV"],
    "EmptyInputError means that the new process found no checkpoint, so the saver lost writes "
    "that it had acknowledged: put must commit or flush before it returns.",
    errors=["EmptyInputError"],
    id="saver-lost-checkpoints",
    title="The saver lost every checkpoint",
)
_SAVER_STALE = Known(
    ["PC", "EO", "CO", "LV"],
    "The new process got an older state than was saved, or none. put and put_writes must commit "
    "or flush before they return, and get_tuple must give the newest checkpoint with its pending "
    "writes.",
    codes=_LOST_WORK,
    id="saver-stale-checkpoint",
    title="The saver gave an older state than it had saved",
)
_SAVER_LOST_TASK = Known(
    ["EO", "LV"],
    "The run ended early after a pause inside a Send. Check that the saver's serializer gives a "
    "Send back as a Send.",
    codes=["false-finish", "effect-missing"],
    shapes=["dynamic-fan-out"],
    id="saver-lost-send",
    title="The saver lost the branches that were started with Send",
)
_SAVER_ORDER = Known(
    ["CO", "LV"],
    "Under the default durability, put_writes can arrive before the put of its checkpoint. Keep "
    "such writes when that put comes.",
    codes=["answer-lost", "still-waiting"],
    faults=["slow-store"],
    id="saver-lost-early-writes",
    title="The saver lost writes that came before their checkpoint",
)


def _unproved(*causes: Known) -> tuple[Known, ...]:
    """For the profiles on which the recipe is not run."""
    return tuple(replace(cause, workaround="") for cause in causes)


def _on_postgres(cause: Known) -> Known:
    return replace(cause, workaround=cause.workaround and _POSTGRES_STATELESS.workaround)


_DEPLOYED = (_STARTED_TWICE, _RENAMED)
_ANSWERS = (_OVERLAP, _STRAY, _LOST_THREAD, *_DEPLOYED)
_GRAPH = (*_ANSWERS, _FORK, _INVALID, _ROUTER, _SUBGRAPH_WRITE, _TUPLE, _DERIVED_FIELD, _BREAKPOINT)
_SAVER = (_SAVER_LOST_ALL, _SAVER_LOST_TASK, _SAVER_STALE)

KNOWN = {
    "sync": _GRAPH,
    "async": (*_GRAPH, _ASYNC),
    "exit": (
        *_ANSWERS,
        _INVALID,
        _ROUTER,
        _BREAKPOINT,
        _EXIT,
        replace(_EXIT, codes=["refused"], errors=["EmptyInputError"]),
    ),
    "memory": (_MEMORY,),
    "functional": (
        *_unproved(*_ANSWERS, _TUPLE, _DERIVED_FIELD),
        _TASKS_UNSAVED,
        _NESTED_ENTRYPOINT,
    ),
    "remit": (
        *_unproved(replace(_STRAY, example=""), _LOST_THREAD, _ROUTER, _TUPLE, _DERIVED_FIELD),
        *_unproved(*_DEPLOYED, _BREAKPOINT),
        _REMIT_CLAIM,
        _REMIT_GAPS,
        _REMIT_INVALID,
    ),
    "postgres": (*map(_on_postgres, _GRAPH), _POSTGRES_STATELESS),
    "custom": (*_unproved(*_GRAPH), *_SAVER),
    "custom-async": (*_unproved(*_GRAPH, _ASYNC), _SAVER_ORDER, *_SAVER),
}
