"""The known causes of pydantic-graph's findings."""

from resume_conformance import Known

_OLDEST = "pydantic-graph 1.0.0 or earlier"
_SCRIPTS = "examples/reproductions/pydantic_graph_"
_RECIPE = "workaround/pydantic-graph"

KNOWN = (
    Known(
        ["PC", "EO", "CO", "LV"],
        "Hold a lock of your own for each run, and call initialize only if load_all() is empty.",
        faults=["duplicate-start", "start-while-parked"],
        id="pydantic-graph-start-twice",
        title="A start that is retried adds a second beginning to the run",
        explanation="""`initialize` appends to a file that already holds a run. A finished run is
        then done again. If the run waits, its answer can take the new beginning's snapshot, so the
        approved step runs on an empty state.""",
        example="approval/duplicate-start",
        reproduction=f"{_SCRIPTS}start_twice.py",
        workaround=_RECIPE,
    ),
    Known(
        ["LV"],
        "Take the last snapshot from persistence.load_all(), and pass its node and state to "
        "graph.iter(). That node runs again, so its call needs an idempotency key.",
        errors=["GraphRuntimeError"],
        faults=["kill-*", "sig*", "lagging-store", "exception", "*-error"],
        id="pydantic-graph-no-resume",
        since=_OLDEST,
        title="A run that stops inside a node cannot be resumed",
        explanation="""`iter_from_persistence` loads only a snapshot whose status is `created`. A
        kill leaves it `pending` or `running`, and an exception leaves it `error`, so recovery
        raises `GraphRuntimeError`. Nothing is repeated, and the run never finishes. A kill just
        after a node is marked `success`, before the next is saved, ends the same way.""",
        example="linear/kill-before-call",
        reproduction=f"{_SCRIPTS}no_resume.py",
        workaround=_RECIPE,
    ),
    Known(
        ["CV"],
        "Make the state a Pydantic model with validate_assignment=True.",
        codes=["invalid-seen", "store-rejected"],
        faults=["invalid-state"],
        id="pydantic-graph-state-unchecked",
        since=_OLDEST,
        title="A value of the wrong type is saved, and makes the whole file unreadable",
        explanation="""The state is not validated when it is saved, and every snapshot is validated
        on each load. After one bad assignment, each read of the file raises `ValidationError`,
        `load_all()` included. If the last node made it, the result carries it.""",
        example="linear/invalid-state",
        reproduction=f"{_SCRIPTS}invalid_state.py",
        workaround=_RECIPE,
    ),
    Known(
        ["CO"],
        "Hold a lock of your own for each run, and check with load_all() that it waits at that "
        "question before you resume it.",
        id="pydantic-graph-answer-twice",
        since=_OLDEST,
        title="A second reply takes whichever snapshot is next",
        explanation="""A reply cannot name its question. A duplicate takes a later question's
        snapshot, and the approved step runs twice. Now and then a racing reply does the same with
        the snapshot that a live run has just saved between two nodes.""",
        example="two-questions/duplicate-reply",
        reproduction=f"{_SCRIPTS}answer_twice.py",
        workaround=_RECIPE,
    ),
    Known(
        ["LV"],
        "Hold a lock of your own for each run.",
        errors=["TimeoutError", "GraphRuntimeError"],
        shapes=["concurrent-replies"],
        id="pydantic-graph-lock-timeout",
        since=_OLDEST,
        title="On a busy machine, racing replies can strand the run",
        explanation="""Each write waits one second for the file's lock, and then raises
        `TimeoutError`. If that happens to the reply that has taken the snapshot, no later reply or
        recovery finds one. `approval/racing-replies-16` shows it only now and then, with the cores
        overloaded.""",
        reproduction=f"{_SCRIPTS}lock_timeout.py",
    ),
)
