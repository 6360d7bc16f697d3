"""A tiny durable graph engine. It stands in for a real framework, and knows of no harness."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

State = dict[str, Any]


class Refused(Exception):
    """The engine will not go on, and says why."""


class FileStore:
    """Keeps each run's newest checkpoint in `<run id>.json`."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def save(self, run_id: str, text: str) -> None:
        draft = self.folder / f"{run_id}.new"
        draft.write_text(text, encoding="utf-8")
        draft.replace(draft.with_suffix(".json"))

    def load(self, run_id: str) -> str | None:
        path = self.folder / f"{run_id}.json"
        return path.read_text(encoding="utf-8") if path.exists() else None


@dataclass
class Question:
    text: Callable[[State], str]
    on_answer: Callable[[str], State]


@dataclass
class Node:
    """`action` returns the fields to update. Then the node asks its questions, in order."""

    action: Callable[[State], State]
    then: Sequence[str] | Callable[[State], str] = ()
    waits_for: Sequence[str] = ()
    asks: Sequence[Question] = ()


@dataclass
class Checkpoint:
    """The run is at `todo[0]`. `answers` is None until that node's action has run."""

    state: State
    todo: list[str]
    done: list[str] = field(default_factory=list)
    answers: int | None = None
    question: str | None = None


class Graph:
    """Runs one node at a time, from the first, until none is left or a question is open."""

    def __init__(self, nodes: dict[str, Node], store: FileStore) -> None:
        self.nodes, self.store = nodes, store

    def run(self, run_id: str) -> Checkpoint:
        self._save(run_id, Checkpoint({}, [next(iter(self.nodes))]))
        return self.resume(run_id)

    def resume(self, run_id: str) -> Checkpoint:
        at = self._load(run_id)
        while at.todo and at.question is None:
            node = self.nodes[at.todo[0]]
            if at.answers is None:
                at.state |= node.action(at.state)
                at.answers = 0
            if at.answers < len(node.asks):
                at.question = node.asks[at.answers].text(at.state)
            else:
                self._leave(node, at)
            self._save(run_id, at)
        return at

    def answer(self, run_id: str, question: str, answer: str) -> Checkpoint:
        at = self._load(run_id)
        if at.question != question or at.answers is None:
            raise Refused("that question is not open")
        at.state |= self.nodes[at.todo[0]].asks[at.answers].on_answer(answer)
        at.answers, at.question = at.answers + 1, None
        self._save(run_id, at)
        return self.resume(run_id)

    def _leave(self, node: Node, at: Checkpoint) -> None:
        at.done.append(at.todo.pop(0))
        at.answers = None
        following = [node.then(at.state)] if callable(node.then) else node.then
        at.todo += [name for name in following if set(self.nodes[name].waits_for) <= set(at.done)]

    def _save(self, run_id: str, at: Checkpoint) -> None:
        text = json.dumps(asdict(at), default=repr)
        if json.loads(text)["state"] != at.state:
            raise Refused("the state holds a value that JSON would change")
        self.store.save(run_id, text)

    def _load(self, run_id: str) -> Checkpoint:
        if not (text := self.store.load(run_id)):
            raise Refused("no such run")
        try:
            return Checkpoint(**json.loads(text))
        except (ValueError, TypeError) as error:
            raise Refused(f"the checkpoint is damaged: {error}") from None
