"""Drives acme the way its docs say, with no guard, lock, retry or validation of its own.

Each start, recovery and reply is a new process. Let the framework's exceptions through.
"""

from collections.abc import Mapping
from functools import partial

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Damage,
    Finished,
    Link,
    Outcome,
    Parked,
    Run,
    Step,
    damaged_json,
)

# REPLACE with your framework.
from resume_conformance_acme import sample_engine as engine


class AcmeAdapter(Adapter):
    # REPLACE with what your framework has, and with why it lacks the rest.
    supports = ("questions-in-one-step", "switch", "loop", "parallel", "write-faults")
    lacks: Mapping[Ability, str] = {"nested": "the engine has no sub-graphs"}

    def open(self, run: Run) -> None:
        # REPLACE: build the native workflow, on a store in the folder `run.store`.
        nodes = {name: _node(run, link) for name, link in run.links().items()}
        self.graph = engine.Graph(nodes, _WatchedStore(run))

    def start(self, run: Run) -> Outcome:
        # REPLACE with the call that starts a run.
        return _outcome(self.graph.run(run.id))

    def recover(self, run: Run) -> Outcome:
        # REPLACE with the documented way to go on after a crash.
        return _outcome(self.graph.resume(run.id))

    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        # REPLACE with the call that answers a question, or delete this method.
        return _outcome(self.graph.answer(run.id, asked.prompt, answer))

    def damage_store(self, run: Run, damage: Damage) -> bool:
        # REPLACE: spoil the newest checkpoint, or delete this method.
        store = engine.FileStore(run.store)
        if text := store.load(run.id):
            store.save(run.id, damaged_json(text, damage, "state"))
        return text is not None


def _node(run: Run, link: Link) -> engine.Node:
    # REPLACE with a native node that calls `run.step(step, state)`, and then asks its questions.
    step = link.node
    assert isinstance(step, Step), "a Nested node comes only if `supports` lists nested"
    return engine.Node(
        partial(run.step, step),
        then=link.choose if link.chooses else link.next,
        waits_for=link.joins,
        asks=[engine.Question(partial(run.prompt, q), partial(run.answered, q)) for q in step.asks],
    )


def _outcome(result: engine.Checkpoint) -> Outcome:
    # REPLACE: say only what the framework says.
    return Parked([Asked(result.question)]) if result.question else Finished(result.state)


# REPLACE with a subclass of the framework's store, or delete this and "write-faults".
class _WatchedStore(engine.FileStore):
    def __init__(self, run: Run) -> None:
        super().__init__(run.store)
        self.run = run

    def save(self, run_id: str, text: str) -> None:
        with self.run.writing("checkpoint"):
            super().save(run_id, text)
