"""A LangGraph set-up that survives crashes, duplicate answers and races. Copy this file.

    builder.add_node("charge", checked(charge, State))
    add_router(builder, "charge", choose, ["ship", "refund"])
    thread = Thread(builder.compile(checkpointer=saver), "order-1", Path("locks"), State)
    (question,) = thread.start({})["__interrupt__"]
    thread.answer(question, "yes")

Use a saver on a database. The lock is a file, so it holds on one machine: across machines, take
your database's lock in its place. Calls still need idempotency keys, and code that comes before
`interrupt()` in a node must be safe to repeat.
"""

import fcntl
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from langgraph.types import Command, Interrupt
from pydantic import BaseModel

Node = Callable[[Any], dict[str, Any]]


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


def checked(node: Node, schema: type[BaseModel]) -> Node:
    """Raise in the node, before an invalid update is saved. It is for fields with no reducer."""

    def run(state: Any) -> dict[str, Any]:
        update = node(state)
        schema.model_validate(dict(state) | update)
        return update

    return run


def add_router(builder: Any, source: str, route: Callable[[Any], Any], to: Sequence[str]) -> None:
    """Use this for `add_conditional_edges`. As a node, a router that raises is run again."""
    name = f"{source}__route"
    builder.add_node(name, lambda state: Command(goto=route(state)), destinations=tuple(to))
    builder.add_edge(source, name)


class Thread:
    """One thread of a compiled graph. Each method returns what `invoke` does."""

    def __init__(
        self, graph: Any, thread_id: str, locks: Path, schema: type[BaseModel] | None = None
    ) -> None:
        self._graph, self._id, self._schema = graph, thread_id, schema
        self._lock_file = locks / f"{quote(thread_id, safe='')}.lock"

    def start(self, given: Any) -> dict[str, Any]:
        with self._locked():
            return self._invoke(given)

    def recover(self) -> dict[str, Any]:
        with self._locked():
            return self._invoke(None)

    def answer(self, question: Interrupt, answer: Any) -> dict[str, Any]:
        with self._locked():
            # Recovering first finishes what a crash cut short, and raises if the thread is gone.
            asked = self._invoke(None).get("__interrupt__", ())
            # The questions of one node share an id, so the value is compared too.
            if (question.id, question.value) not in [(each.id, each.value) for each in asked]:
                raise QuestionNotOpen(question.value)
            return self._invoke(Command(resume={question.id: answer}))

    def fork(self, checkpoint_id: str) -> dict[str, Any]:
        """Go back to a checkpoint at a question. Answer the question that this returns."""
        with self._locked():
            return self._invoke(None, checkpoint_id=checkpoint_id)

    def _invoke(self, given: Any, **checkpoint: str) -> dict[str, Any]:
        config = {"configurable": {"thread_id": self._id, **checkpoint}}
        result: dict[str, Any] = self._graph.invoke(given, config, durability="sync")
        # The schema gives back the types that the serializer changed, such as a tuple.
        return result | dict(self._schema.model_validate(result)) if self._schema else result

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # The system releases this lock when its process dies.
        with self._lock_file.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
