"""What an adapter implements, and what the harness hands it. Standard library only."""

import shutil
from collections.abc import Awaitable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias, TypeVar

from resume_conformance.adapters.damage import Damage
from resume_conformance.scenarios.abilities import Ability
from resume_conformance.scenarios.graph.links import Link
from resume_conformance.scenarios.graph.state import ROUND, Field, Prompt, State, written_fields
from resume_conformance.scenarios.graph.workflow import Nested, Step, Workflow, walk

T = TypeVar("T")
# Every adapter method may be `def` or `async def`. One worker's calls share one event loop.
MaybeAsync: TypeAlias = T | Awaitable[T]


class Unsupported(Exception):
    """The framework has no API for this. Raised on import, it marks the whole target."""


class AdapterMistake(Exception):
    """The adapter or its settings are wrong. The trial is an `error` with just this message."""


@dataclass(frozen=True)
class Asked:
    """An open question.

    `prompt` is the text from `Run.prompt`, as the framework showed it. `address` is any JSON
    that a caller would keep in order to answer or fork later, such as an interrupt's id.
    """

    prompt: str
    address: Any = None

    @property
    def question(self) -> str:
        return Prompt.parse(self.prompt).question

    @property
    def round(self) -> int:
        """The round of the loop in which it is asked, from 0."""
        return Prompt.parse(self.prompt).round


@dataclass(frozen=True)
class Finished:
    """The framework says that the run is complete. `state` is None if it shows none."""

    state: State | None


@dataclass(frozen=True)
class Parked:
    """The run waits for answers."""

    questions: Collection[Asked]


@dataclass(frozen=True)
class Failed:
    """The framework has the run on record as failed. Let any other error simply propagate."""

    reason: str


Outcome: TypeAlias = Finished | Parked | Failed


class StoreWrite(Protocol):
    """Use with `with`, or with `async with` on an event loop."""

    def __enter__(self) -> None: ...
    def __exit__(self, *error: object) -> None: ...
    async def __aenter__(self) -> None: ...
    async def __aexit__(self, *error: object) -> None: ...


class Run(Protocol):
    """One run of one workflow, as one worker process sees it."""

    id: str
    """A fresh UUID for each run, the same in all of its processes."""
    store: Path
    """The folder for everything that the framework persists."""
    scratch: Path
    """A folder outside the store, which is never copied, damaged or erased. Racers that share
    only the store have one each."""
    server: Mapping[str, Any]
    """What `Adapter.serve` yielded."""
    workflow: Workflow
    fields: Mapping[str, Field]
    """The state's schema: a `(type, default)` pair for each field."""
    slow_store: bool
    """Whether work in the background is to fall behind the run. Writes in `writing` do so by
    themselves, so only an adapter that knows of other such work needs this."""

    def links(self, workflow: Workflow | None = None) -> Mapping[str, Link]:
        """The nodes and edges of the run's workflow, or of a nested one, first to last."""

    def step(self, step: Step, state: State) -> dict[str, Any]:
        """Run a step's body, and return the fields to update. Its questions come after it."""

    async def astep(self, step: Step, state: State) -> dict[str, Any]:
        """The same, without blocking the event loop."""

    def prompt(self, question: str, state: State) -> str:
        """The text with which to ask one of `step.asks`."""

    def answered(self, question: str, answer: Any) -> dict[str, Any]:
        """The fields to update with the answer that the framework delivered."""

    def writing(self, label: str = "write") -> StoreWrite:
        """Wrap each store write in this, outside the store's locks and transactions."""

    def defaults(self) -> dict[str, Any]:
        """The state with which a run begins."""
        return {name: field.default for name, field in self.fields.items()}

    def steps(self, node: Step | Nested | None = None) -> Mapping[str, Step]:
        """Every step of the run, or of one node, at any depth and first to last."""
        return (Workflow((node,)) if node else self.workflow).steps

    def writes(self, node: Step | Nested) -> list[str]:
        """The fields that a node and its answers write."""
        part = Workflow((node,))
        names = [name for name in written_fields(part) if name != ROUND]
        if self.workflow.first.name in part.steps:
            marks_and_answers = written_fields(self.workflow)
            names += [name for name in self.fields if name not in marks_and_answers]
        if self.workflow.looped and self.workflow.looped[-1] in part.steps:
            names.append(ROUND)
        return names

    def branches(self, link: Link) -> list[list[Link]]:
        """The parallel branches that follow a node, each first to last. Most nodes have none."""
        if link.chooses or len(link.next) < 2:
            return []
        beside = self._beside(link)
        branches = [[beside[name]] for name in link.next]
        for branch in branches:
            while not (following := beside[branch[-1].next[0]]).joins:
                branch.append(following)
        return branches

    def after(self, link: Link, state: State) -> Link | None:
        """The node that follows, which after branches is their join. It is None at the end of a
        workflow or of a branch."""
        beside = self._beside(link)
        if branches := self.branches(link):
            return beside[branches[0][-1].next[0]]
        following = beside[link.choose(state)] if link.next else None
        return None if following and following.joins else following

    def merged(self, before: State, branches: Iterable[State]) -> dict[str, Any]:
        """The fields that parallel branches changed, given the whole state after each."""
        return {
            name: state[name]
            for state in branches
            for name, field in self.fields.items()
            if name in state and state[name] != before.get(name, field.default)
        }

    def _beside(self, link: Link) -> Mapping[str, Link]:
        """The links of the workflow or sub-workflow that holds this one."""
        inner = (
            block.workflow for block in walk(self.workflow.blocks) if isinstance(block, Nested)
        )
        return next(found for w in (None, *inner) if link.name in (found := self.links(w)))


class Adapter:
    """Drives one framework through its documented calls. It never guards, retries or judges.

    Each worker process makes one instance, as `factory(**target.options)`, and calls `open` and
    then one operation. Only `start` and `recover` are required. An exception from the framework
    is its loud refusal: let it propagate.
    """

    supports: Collection[Ability] = ()
    """Abilities beyond those that follow from the methods that are overridden."""
    lacks: Mapping[Ability, str] = {}
    """Why an ability is absent. This wins over `supports` and over methods."""
    recovery_delay: float = 0
    """Seconds that the framework is documented to wait before it recovers a run."""
    delivery_delay: float = 0.3
    """With `watch`: the seconds within which the executor acts on a delivered reply."""

    def open(self, run: Run) -> MaybeAsync[None]:
        """Connect and build what an application would at start-up. Racing threads share it."""
        return None

    def close(self, run: Run) -> MaybeAsync[None]:
        """Shut down in order. A worker that is killed, as a parked one is, never gets here."""
        return None

    def start(self, run: Run) -> MaybeAsync[Outcome | None]:
        """Run the workflow from its beginning, until it ends or parks."""
        raise NotImplementedError

    def recover(self, run: Run) -> MaybeAsync[Outcome | None]:
        """Carry the run on, the way that the framework's docs say."""
        raise NotImplementedError

    def reply(self, run: Run, asked: Asked, answer: str) -> MaybeAsync[Outcome | None]:
        """Answer a question, addressed to it where the API allows, and run on."""
        raise NotImplementedError

    def reply_unaddressed(self, run: Run, answer: str) -> MaybeAsync[Outcome | None]:
        """Answer without naming the question, where the API has that as a second form."""
        raise NotImplementedError

    def release(self, run: Run, asked: Asked) -> MaybeAsync[Outcome | None]:
        """Let a run go on from a static breakpoint.

        For a step with `breakpoint`, ask nothing: set the framework's breakpoint before the next
        node, and report a stop there as `Parked`, with the prompt of the step's one question.
        """
        raise NotImplementedError

    def fork(self, run: Run, asked: Asked) -> MaybeAsync[Outcome | None]:
        """Take a finished run back to a question. The `Parked` that results gets a `reply`."""
        raise NotImplementedError

    def fork_with_answer(self, run: Run, asked: Asked, answer: str) -> MaybeAsync[Outcome | None]:
        """Fork from a question and answer it, in one call of the framework."""
        raise NotImplementedError

    def watch(self, run: Run) -> MaybeAsync[Outcome | None]:
        """Override this only where a reply is a message to a separate executor.

        Then `start`, `recover` and `fork` launch the executor and return None, and this is
        polled in their process: it returns None while the run is busy. `reply` runs in a client
        process beside the executor, and returns None once the message is delivered.
        """
        raise NotImplementedError

    def serve(self, folder: Path) -> AbstractContextManager[Mapping[str, Any]]:
        """Run a server that outlives workers, on loopback. Yield JSON for `Run.server`."""
        return nullcontext({})

    # The store operations get a process of their own, in which `open` is not called.

    def damage_store(self, run: Run, damage: Damage) -> MaybeAsync[bool]:
        """Damage the newest checkpoint. Return False if there is none."""
        raise NotImplementedError

    def erase_store(self, run: Run) -> MaybeAsync[None]:
        """Leave the store as on a new machine."""
        shutil.rmtree(_filled(run.store, "erase_store"))
        run.store.mkdir()
        return None

    def copy_store(self, run: Run, to: Path) -> MaybeAsync[None]:
        """Save the store in the new folder `to`."""
        shutil.copytree(_filled(run.store, "copy_store and restore_store"), to)
        return None

    def restore_store(self, run: Run, saved: Path) -> MaybeAsync[None]:
        """Put the store back as `copy_store` saved it."""
        shutil.rmtree(run.store)
        shutil.copytree(saved, run.store)
        return None


def _filled(store: Path, methods: str) -> Path:
    if not any(path.is_file() for path in store.rglob("*")):
        raise Unsupported(
            "nothing is stored in the run's folder. Either the framework had saved nothing yet, "
            f"or its store is elsewhere: then implement {methods}"
        )
    return store
