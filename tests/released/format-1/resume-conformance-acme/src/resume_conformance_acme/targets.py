"""The rows that this package adds to the matrix. Import no framework here."""

from resume_conformance import Target


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            "acme/default",
            "resume_conformance_acme.adapter:AcmeAdapter",
            # REPLACE these three. `requires` names the framework as pip does, for its version.
            summary="The sample engine, on its file store.",
            requires=[],
            calls={
                "start": "graph.run(id)",
                "recover": "graph.resume(id)",
                "reply": "graph.answer(id, question, answer)",
            },
        )
    ]
