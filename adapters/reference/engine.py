"""The reference engine. It saves after each step, and before the next one begins."""

import pickle
import uuid
from dataclasses import dataclass, field
from typing import Any

from resume_conformance.adapters.api import Adapter, Asked, Finished, Outcome, Parked, Run
from resume_conformance.adapters.damage import Damage
from resume_conformance.adapters.reference.store import Refused, Store
from resume_conformance.scenarios.abilities import ABILITIES
from resume_conformance.scenarios.graph.links import Visit
from resume_conformance.scenarios.graph.state import VALUE, Prompt, says_yes
from resume_conformance.scenarios.graph.workflow import Block, Loop, Nested, Parallel, Step, Switch


@dataclass
class Progress:
    """One checkpoint. A step in `ran` has returned; one in `done` has its answers too."""

    branch: str
    state: dict[str, Any]
    ran: set[Visit] = field(default_factory=set)
    done: set[Visit] = field(default_factory=set)
    answers: dict[str, str] = field(default_factory=dict)
    waiting: list[str] = field(default_factory=list)


class Engine(Adapter):
    """The small methods are the seams at which each control switches its fault on."""

    supports = tuple(ABILITIES)

    def open(self, run: Run) -> None:
        self.run, self.store = run, Store(run)
        self.texts: dict[str, str] = {}

    def start(self, run: Run) -> Outcome:
        return self.advance(self.load()) if self.store.has_run() else self.begin()

    def recover(self, run: Run) -> Outcome:
        return self.advance(self.load())

    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        progress = self.load()
        self.take(progress, self.identity(asked.prompt), answer)
        return self.advance(progress)

    def release(self, run: Run, asked: Asked) -> Outcome:
        return self.reply(run, asked, "released")

    def reply_unaddressed(self, run: Run, answer: str) -> Outcome:
        """An answer that names no question could be meant for any that was ever asked."""
        progress = self.load()
        if progress.answers or len(progress.waiting) != 1:
            raise Refused("this run has had several questions: name the one that you answer")
        return self.reply(run, Asked(progress.waiting[0]), answer)

    def fork(self, run: Run, asked: Asked) -> Outcome:
        progress = self.load(asked.address)
        progress.branch = uuid.uuid4().hex
        return self.rest(progress)

    def fork_with_answer(self, run: Run, asked: Asked, answer: str) -> Outcome:
        self.fork(run, asked)
        return self.reply(run, asked, answer)

    def damage_store(self, run: Run, damage: Damage) -> bool:
        return Store(run).damage(damage, "state")

    def begin(self) -> Outcome:
        progress = self.beginning()
        self.save(progress)
        return self.advance(progress)

    def identity(self, prompt: str) -> str:
        """What stays the same each time that a question is asked."""
        return str(Prompt.parse(prompt))

    def beginning(self) -> Progress:
        return Progress("main", {name: f.default for name, f in self.run.fields.items()})

    def save(self, progress: Progress) -> None:
        self.store.append(vars(progress))

    def load(self, number: int | None = None) -> Progress:
        body = self.store.read(number)[1]
        try:
            progress = Progress(**pickle.loads(body))
        except (pickle.UnpicklingError, EOFError, TypeError) as error:
            raise Refused(f"the checkpoint is damaged: {error}") from None
        progress.state = self.migrate(progress.state)
        self.validate(progress.state)
        return progress

    def migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        return {name: state.get(name, f.default) for name, f in self.run.fields.items()}

    def validate(self, update: dict[str, Any]) -> None:
        for name, value in update.items():
            if name != VALUE and not isinstance(value, self.run.fields[name].type):
                raise Refused(f"{name} cannot be {value!r}")

    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        if prompt not in progress.waiting or not self.store.claim(progress.branch, prompt, answer):
            raise Refused("that question is not open")

    def advance(self, progress: Progress) -> Outcome:
        progress.answers = self.store.answers(progress.branch) | progress.answers
        progress.waiting = []
        self.run_chain(progress, self.run.workflow.blocks, 0)
        return self.rest(progress)

    def rest(self, progress: Progress) -> Outcome:
        self.save(progress)
        if not progress.waiting:
            return Finished(progress.state)
        number = self.store.read()[0]
        return Parked(
            [Asked(self.texts.get(prompt, prompt), number) for prompt in progress.waiting]
        )

    def run_chain(self, progress: Progress, blocks: tuple[Block, ...], round_: int) -> bool:
        """True if the chain ran to its end, and False if it waits for an answer."""
        return all(self.run_block(progress, block, round_) for block in blocks)

    def run_block(self, progress: Progress, block: Block, round_: int) -> bool:
        match block:
            case Step():
                return (block.name, round_) in progress.done or self.visit(progress, block, round_)
            case Nested():
                return self.run_chain(progress, block.workflow.blocks, round_)
            case Switch():
                route = block.yes if says_yes(block, progress.state) else block.no
                self.pick_route(progress, block)
                return self.run_chain(progress, route, round_)
            case Loop():
                return all(self.run_chain(progress, block.body, r) for r in range(block.rounds))
            case Parallel():
                ended = [self.run_chain(progress, branch, round_) for branch in block.branches]
                return all(ended)

    def pick_route(self, progress: Progress, switch: Switch) -> None:
        """The router is the application's code, so it is called, and may raise."""
        for link in self.run.links().values():
            if link.choice == switch:
                link.choose(progress.state)

    def visit(self, progress: Progress, step: Step, round_: int) -> bool:
        if (step.name, round_) not in progress.ran:
            self.execute(progress, step, round_)
        texts = {question: self.run.prompt(question, progress.state) for question in step.asks}
        prompts = {question: self.identity(text) for question, text in texts.items()}
        self.texts |= {prompts[question]: text for question, text in texts.items()}
        if unanswered := [prompt for prompt in prompts.values() if prompt not in progress.answers]:
            progress.waiting += unanswered if step.at_once else unanswered[:1]
            return False
        for question, prompt in prompts.items():
            progress.state |= self.run.answered(question, progress.answers[prompt])
        progress.done.add((step.name, round_))
        return True

    def execute(self, progress: Progress, step: Step, round_: int) -> None:
        update = self.run.step(step, progress.state)
        self.validate(update)
        progress.state |= update
        progress.ran.add((step.name, round_))
        self.save_step(progress)

    def save_step(self, progress: Progress) -> None:
        self.save(progress)
