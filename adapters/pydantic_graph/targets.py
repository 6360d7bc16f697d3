"""The pydantic-graph row."""

from resume_conformance import Target
from resume_conformance.adapters.pydantic_graph.known_issues import KNOWN


def resume_conformance_targets() -> list[Target]:
    rows = [
        Target(
            id="pydantic-graph/file",
            factory="resume_conformance.adapters.pydantic_graph.adapter:FileAdapter",
            summary="Graph on FileStatePersistence, which exists only before 2.0",
            # Unpinned, so that on 2.x the row can say why it is unsupported.
            requires=("pydantic-graph>=1.0.0,<2",),
            also_report=("pydantic",),
            calls={
                "start": "graph.initialize(first, persistence, state=...), then as in recover",
                "recover": "graph.iter_from_persistence(persistence), then run.next() in a loop",
                "reply": "graph.iter_from_persistence(persistence), then run.next(Answer(answer))",
                "fork": "the question's snapshot from persistence.load_all(), passed to "
                "graph.initialize(...) or, with the answer, to graph.iter(...)",
            },
            warm_up=True,
            known=KNOWN,
            user_must=[
                "Make each question a node at which the caller stops, and which asks again if a "
                "recovery runs it.",
            ],
        )
    ]
    factory = "resume_conformance.adapters.pydantic_graph.workaround:WithRecipe"
    recipe = "adapters/pydantic_graph/recipe.py"
    return [*rows, rows[0].workaround("pydantic-graph", factory, recipe)]
