"""The pydantic-graph row."""

from resume_conformance import Known, Target

_KNOWN = (
    Known(
        ["LV"],
        "The file's lock is awaited for one second, so on a busy machine racers can time out the "
        "one that took the snapshot. Hold a lock of your own for each run.",
        scenarios=["*/racing-*", "*/conflicting-replies"],
        codes=["refused"],
    ),
    Known(
        ["LV"],
        "iter_from_persistence takes only a node that has not begun. Take the last snapshot from "
        "persistence.load_all(), and pass its node and state to graph.run().",
        codes=["refused"],
    ),
    Known(
        ["CV"],
        "Make the state a Pydantic model with validate_assignment=True.",
        codes=["invalid-seen", "store-rejected"],
    ),
    Known(
        ["CO"],
        "A reply takes whichever snapshot is next. Hold a lock of your own for each run, and "
        "check with load_all() that it waits at that question before you resume it.",
    ),
)


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="pydantic-graph/file",
            factory="resume_conformance.adapters.pydantic_graph.adapter:FileAdapter",
            summary="Graph on FileStatePersistence, which exists only before 2.0",
            # Unpinned, so that on 2.x the row can say why it is unsupported.
            requires=("pydantic-graph",),
            also_report=("pydantic",),
            calls={
                "start": "graph.initialize(first, persistence, state=...), then as in recover",
                "recover": "graph.iter_from_persistence(persistence), then run.next() in a loop",
                "reply": "graph.iter_from_persistence(persistence), then run.next(Answer(answer))",
                "fork": "the question's snapshot from persistence.load_all(), passed to "
                "graph.initialize(...) or, with the answer, to graph.iter(...)",
            },
            known=_KNOWN,
        )
    ]
