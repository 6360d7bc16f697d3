"""What a CrewAI user can do about each kind of finding. The first entry that fits is shown."""

from resume_conformance import Known

DOCS = "https://docs.crewai.com/en"
RUNS_AGAIN = ("step-repeated", "effect-doubled", "call-repeated")

_FLOW = (
    Known(
        ["CO"],
        "from_pending() claims nothing. Let one reply through for each question, with a unique "
        "key in a database of your own.",
        codes=["consumed-twice", "answer-replaced"],
    ),
    Known(
        ["CO"],
        "resume() answers whatever the flow now waits on. First compare "
        "flow.pending_feedback.method_name and .requested_at with those of the question answered.",
        codes=["answer-strayed"],
    ),
    Known(
        ["EO", "LV"],
        "A paused Flow keeps one question and none of its other branches. Ask before the fan-out "
        "or after the join.",
        scenarios=["parallel-questions/*"],
        codes=["effect-missing", "false-finish"],
    ),
    Known(
        ["CV"],
        "Set model_config = ConfigDict(validate_assignment=True) on the state class.",
        codes=["invalid-seen"],
    ),
    Known(
        ["CV", "LV"],
        "Keep bytes in the state as base64 text.",
        scenarios=["values/bytes"],
    ),
)

_BACKGROUND_WRITES = (
    Known(
        ["EO", "LV"],
        "A failed checkpoint is only logged. Listen for CheckpointFailedEvent and stop the run.",
        scenarios=["*/store-write-fails"],
        announced=f"{DOCS}/concepts/checkpointing",
    ),
    Known(
        ["EO", "LV"],
        "Checkpoints are written in the background. Call crewai_event_bus.flush() before a call "
        "that must not be lost or repeated.",
        scenarios=["*/lagging-store"],
    ),
    Known(
        ["LV"],
        "Now and then CrewAI's checkpoint thread collides with the run, raises PanicException and "
        "saves nothing. If --repeat shows this to be intermittent, that is the likely cause.",
        codes=["refused"],
    ),
)

PERSIST = (
    *_FLOW,
    Known(
        ["CV", "LV"],
        "An unknown id starts a new run. Check persistence.load_state(id) before kickoff.",
        scenarios=["*/missing-store"],
        announced=f"{DOCS}/concepts/flows",
    ),
    Known(
        ["PC", "EO"],
        "@persist restores the state and then runs every method again. Have each method return "
        "early when the state shows its work, or use checkpoints (crewai/checkpoint-json).",
        codes=RUNS_AGAIN,
        announced=f"{DOCS}/guides/flows/mastering-flow-state",
    ),
    Known(
        ["CO", "LV"],
        "kickoff() asks every question again. Keep each answer in the state, and route past the "
        "questions that have one. Never kick off a flow that is waiting.",
        codes=["answer-lost", "still-waiting", "draft-swapped"],
    ),
)

CHECKPOINTED_FLOW = (
    *_FLOW,
    *_BACKGROUND_WRITES,
    Known(
        ["EO", "LV"],
        "A restored Flow skips a finished router and all that follows it. Check the state for "
        "the last method's work before you treat the run as done.",
        scenarios=["switch/*", "loop/*"],
        codes=["effect-missing", "false-finish"],
    ),
    Known(
        ["PC", "EO", "CO"],
        "A checkpoint written after a restore or a reply forgets the methods that ran before. "
        "Derive idempotency keys from an id that you keep outside the Flow.",
        codes=[*RUNS_AGAIN, "draft-swapped", "answer-lost"],
    ),
)

CREW = _BACKGROUND_WRITES
