"""The known causes of CrewAI's findings."""

from dataclasses import replace

from resume_conformance import Known

_OLDEST = "crewai 1.15.1 or earlier"
_DOCS = "https://docs.crewai.com/en"
_SCRIPTS = "examples/reproductions/crewai_"
_RECIPE = "workaround/crewai"
_MANUAL = "crewai/crew-manual"
_RUNS_AGAIN = ("step-repeated", "effect-doubled", "call-repeated")
_ASKS_AGAIN = ("answer-lost", "still-waiting", "draft-swapped")
_UNDONE = ("effect-missing", "false-finish")
_USE_PERSIST = (
    "Do without checkpoints. Save the state after each method, with its result, and have a method "
    "that is run again return that result."
)

_PERSIST_RUNS_AGAIN = Known(
    ["PC", "EO", "CO", "LV"],
    "Record each method's result and each answer in the state. When kickoff runs a method again, "
    "return the recorded result.",
    codes=[*_RUNS_AGAIN, *_ASKS_AGAIN],
    announced=f"{_DOCS}/guides/flows/mastering-flow-state",
    id="crewai-persist-runs-again",
    since=_OLDEST,
    title="`@persist` runs every method again",
    explanation="""`kickoff(inputs={"id": ...})` loads the state and starts at the first method.
    After any crash, finished calls are repeated and answered questions are asked again.""",
    example="linear/kill-between-steps",
    reproduction=f"{_SCRIPTS}persist_runs_again.py",
    workaround=_RECIPE,
)
_UNKNOWN_ID = Known(
    ["CV", "LV"],
    "Check what persistence.load_state(id) returns before you call kickoff.",
    codes=["silent-restart", "no-refusal"],
    announced=f"{_DOCS}/concepts/flows",
    id="crewai-persist-starts-anew",
    since=_OLDEST,
    title="`@persist` starts a new run when it finds no state",
    explanation="An id with no saved state, or with an empty one, starts a new run with no error.",
    example="linear/missing-store",
    reproduction=f"{_SCRIPTS}persist_runs_again.py",
    workaround=_RECIPE,
)
_RACING = Known(
    ["CO"],
    "Let one call at a time run each flow, with a lock of your own, and refuse an answer to a "
    "question that has one.",
    codes=["consumed-twice", "answer-replaced"],
    id="crewai-replies-overlap",
    since=_OLDEST,
    title="Every racing reply is consumed",
    explanation="""`from_pending` reads the question and claims nothing. With 16 replies at once,
    the gated step runs 16 times, and a yes and a no both win.""",
    example="approval/racing-replies-2",
    reproduction=f"{_SCRIPTS}replies.py",
    workaround=_RECIPE,
)
_STRAY = Known(
    ["CO"],
    "Keep each answer under the question that it answers, and refuse one whose question is not "
    "open.",
    codes=["answer-strayed"],
    id="crewai-answer-strays",
    since=_OLDEST,
    title="A repeated answer answers the next question",
    explanation="""A reply names only the flow. Delivered twice, it also approves the next question
    or the next round of a loop.""",
    example="two-questions/duplicate-reply",
    reproduction=f"{_SCRIPTS}replies.py",
    workaround=_RECIPE,
)
_BRANCHES = Known(
    ["EO", "FD", "LV"],
    "Ask before the fan-out or after the join. Or keep the answer in the state, and run the flow "
    "again with kickoff, skipping what it has done.",
    codes=[*_UNDONE, "forks-differ"],
    shapes=["parallel-questions"],
    id="crewai-pause-loses-branches",
    since=_OLDEST,
    title="A question in one branch loses the other branches",
    explanation="""A pause saves one question and nothing of the joins. After the answer only that
    branch goes on, the `and_` join never fires, and the run reports success. No crash is needed.
    Of two questions, the one that pauses first is kept.""",
    example="parallel-questions/call-beside-question",
    reproduction=f"{_SCRIPTS}replies.py",
    workaround=_RECIPE,
)
_INVALID = Known(
    ["CV"],
    "Set model_config = ConfigDict(validate_assignment=True) on the state class.",
    codes=["invalid-seen"],
    id="crewai-state-unchecked",
    since=_OLDEST,
    title="A value of the wrong type reaches the next method",
    explanation="By default, Pydantic does not check an assignment to the state.",
    example="linear/invalid-state",
    reproduction=f"{_SCRIPTS}state_unchecked.py",
    workaround=_RECIPE,
)
_BYTES = Known(
    ["CV", "LV"],
    "Keep bytes in the state as base64 text.",
    shapes=["value:bytes"],
    id="crewai-bytes",
    since="a release after crewai 1.15.20, and no later than 1.15.24",
    title="Bytes that are not UTF-8 do not survive",
    explanation="""`@persist` gives them back as their own `repr`. With checkpoints, they make every
    save fail, with only a logged warning.""",
    example="values/bytes",
    reproduction=f"{_SCRIPTS}state_unchecked.py",
)
_STATELESS = Known(
    ["CV", "LV"],
    "Check that the saved state has its fields before you restore it.",
    codes=["damage-unnoticed", "silent-restart", "false-finish"],
    faults=["stateless"],
    id="crewai-checkpoint-stateless",
    since=_OLDEST,
    title="A checkpoint that lacks its state is restored with defaults",
    explanation="""A Flow then finishes on the defaults. A Crew whose checkpoint lacks a task's
    output runs again from that task.""",
    example="linear/stateless-checkpoint",
    reproduction=f"{_SCRIPTS}state_unchecked.py",
    workaround=_RECIPE,
)
_WRITE_FAILS = Known(
    ["EO", "LV"],
    "Save after each method or task yourself, so that a write that fails raises.",
    announced=f"{_DOCS}/concepts/checkpointing",
    faults=["write-error"],
    id="crewai-checkpoint-failure-logged",
    since=_OLDEST,
    title="A checkpoint that cannot be saved is only logged",
    explanation="The run goes on, so a crash can leave a charge with no checkpoint to resume from.",
    example="linear/store-write-fails",
    reproduction=f"{_SCRIPTS}checkpoint_in_background.py",
    workaround=_RECIPE,
)
_BACKGROUND = Known(
    ["EO", "LV"],
    "Save after each method or task yourself, so that the run waits for the write.",
    faults=["lagging-store"],
    id="crewai-checkpoint-in-background",
    since=_OLDEST,
    title="The run does not wait for its checkpoints",
    explanation="""A checkpoint is written on another thread. On a slow store, a crash can leave a
    charge with no checkpoint to resume from.""",
    example="linear/lagging-store",
    reproduction=f"{_SCRIPTS}checkpoint_in_background.py",
    workaround=_RECIPE,
)
_PANIC = Known(
    ["LV"],
    "Turn automatic checkpoints off. After each task, call crewai_event_bus.flush() and then "
    "write the checkpoint yourself.",
    faults=["slow-store"],
    id="crewai-checkpoint-race",
    since=_OLDEST,
    title="The checkpoint thread races the run",
    explanation="""The thread serializes the record of events while the run adds to it, and now and
    then raises `PanicException: dictionary changed size during iteration`. A Flow's `kickoff`
    raises that with no fault at all, and `except Exception` does not catch it. A Crew goes on.
    Either way the checkpoint is missing, so after a crash the run redoes finished work or has
    nothing to restore.

    By chance it can strike any run, and does so more often on a busy machine. So that verdicts do
    not vary, we decide the race. The thread loses it on a slow store, and in a Crew that has been
    restored. Otherwise it wins.""",
    example="approval/slow-store",
    reproduction=f"{_SCRIPTS}crew_loses_tasks.py",
)
_ROUTER = Known(
    ["EO", "FD", "LV"],
    _USE_PERSIST,
    codes=_UNDONE,
    shapes=["switch", "loop"],
    id="crewai-restored-router-stops",
    since=_OLDEST,
    title="A restored Flow stops at a finished router, and reports success",
    explanation="""A skipped method hands `None` to its listeners. For a router that means no route,
    so the rest of a branch or loop never runs, and `kickoff` returns as usual. A restored or forked
    Flow also skips methods that finish after the restore, so a loop that lies ahead of it runs once
    and ends the run.""",
    example="switch/kill-on-route",
    reproduction=f"{_SCRIPTS}checkpoint_forgets.py",
    workaround=_RECIPE,
)
_AFTER_REPLY = Known(
    ["PC", "EO", "CO", "LV"],
    _USE_PERSIST,
    codes=[*_RUNS_AGAIN, *_ASKS_AGAIN],
    shapes=["questions"],
    id="crewai-reply-forgets-methods",
    since=_OLDEST,
    title="Checkpoints written after a reply forget the methods before the question",
    explanation="""`from_pending` restores the state, but not the list of finished methods. After a
    later crash the draft is made again, the question is skipped as answered, and the new draft is
    sent unseen.""",
    example="approval/kill-after-reply",
    reproduction=f"{_SCRIPTS}checkpoint_forgets.py",
    workaround=_RECIPE,
)
_SECOND_RESTORE = Known(
    ["PC", "EO", "FD"],
    _USE_PERSIST,
    codes=[*_RUNS_AGAIN, "fork-token-changed"],
    id="crewai-second-restore",
    since=_OLDEST,
    title="A checkpointed Flow survives one restore, but not two",
    explanation="""Checkpoints written after a restore list the old, emptied Flow first, and the
    next restore or fork reads that one. The run starts from its first method and charges again.

    The very first restore nearly always does the same if `on_events` includes `flow_created`, as
    `["*"]` does. Our targets name their one event, so only
    [a script](../examples/reproductions/paper_crewai_events.py) shows that.""",
    example="linear/kill-twice",
    reproduction=f"{_SCRIPTS}checkpoint_forgets.py",
    workaround=_RECIPE,
)

_FLOW = (_RACING, _STRAY, _BRANCHES, _INVALID, _BYTES)
_CHECKPOINTS = (_WRITE_FAILS, _BACKGROUND, _PANIC)

PERSIST = (_PERSIST_RUNS_AGAIN, _UNKNOWN_ID, *_FLOW)
CHECKPOINTED_FLOW = (*_FLOW, _STATELESS, *_CHECKPOINTS, _ROUTER, _AFTER_REPLY, _SECOND_RESTORE)
CREW = (
    replace(_STATELESS, example="", workaround=""),
    *(replace(cause, workaround=_MANUAL) for cause in _CHECKPOINTS),
    # With one checkpoint missing, a Crew goes back to the one before.
    replace(_PANIC, properties=["PC", "EO", "CO", "RD"], faults=(), example="", workaround=_MANUAL),
    replace(_PANIC, codes=["still-waiting"], faults=(), example="", workaround=_MANUAL),
)
MANUAL_CREW = CREW[:1]
