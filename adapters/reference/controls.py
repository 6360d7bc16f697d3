"""The controls: the reference engine, each with one fault. `targets.py` says what they are."""

import json
import pickle
import threading
from contextlib import suppress
from copy import deepcopy
from typing import Any

from resume_conformance.adapters.api import Asked, Finished, Outcome, Run
from resume_conformance.adapters.reference.engine import Engine, Progress
from resume_conformance.adapters.reference.store import Refused, local_lock
from resume_conformance.scenarios.graph.state import TOKEN
from resume_conformance.scenarios.graph.workflow import Block, Parallel, Step, Switch


class PrefixReplay(Engine):
    def recover(self, run: Run) -> Outcome:
        progress = self.load()
        progress.ran, progress.done = set(), set()
        return self.advance(progress)


class EffectReplay(Engine):
    unsaved: Progress | None = None

    def save_step(self, progress: Progress) -> None:
        if self.unsaved:
            self.save(self.unsaved)
        self.unsaved = deepcopy(progress)


class ForkIgnore(Engine):
    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        first = self.store.answers("main") if progress.branch != "main" else {}
        super().take(progress, prompt, first.get(prompt, answer))


class InvalidPersist(Engine):
    def validate(self, update: dict[str, Any]) -> None:
        pass


class DoubleConsume(Engine):
    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        if prompt not in progress.waiting or prompt in self.store.answers(progress.branch):
            raise Refused("that question is not open")
        with self.run.writing("answer"), self.store.transaction() as connection:
            insert = "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)"
            connection.execute(insert, [progress.branch, prompt, answer])
        progress.answers[prompt] = answer


class Nondeterministic(PrefixReplay):
    def recover(self, run: Run) -> Outcome:
        with (run.scratch / "recoveries").open("a") as tally:
            tally.write("|")
            odd = tally.tell() % 2
        return Engine.recover(self, run) if odd else super().recover(run)


class Refuses(Engine):
    def load(self, number: int | None = None) -> Progress:
        raise Refused("this engine never resumes")


class ResumesFirstRoundOnly(Engine):
    def recover(self, run: Run) -> Outcome:
        if any((last, 0) in self.load().ran for last in run.workflow.looped[-1:]):
            raise Refused("this engine cannot go on from a later round")
        return super().recover(run)


class ForgetsState(Engine):
    def migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        return super().migrate({TOKEN: state[TOKEN]})


class SavesAhead(Engine):
    def execute(self, progress: Progress, step: Step, round_: int) -> None:
        progress.ran.add((step.name, round_))
        self.save(progress)
        super().execute(progress, step, round_)


class UnsavedRecovery(Engine):
    saving = True

    def recover(self, run: Run) -> Outcome:
        self.saving = False
        return super().recover(run)

    def save_step(self, progress: Progress) -> None:
        if self.saving:
            super().save_step(progress)


class SavesAtJoin(UnsavedRecovery):
    recover = Engine.recover

    def run_block(self, progress: Progress, block: Block, round_: int) -> bool:
        if not isinstance(block, Parallel):
            return super().run_block(progress, block, round_)
        self.saving = False
        joined = super().run_block(progress, block, round_)
        self.saving = True
        self.save(progress)
        return joined


class SwallowsWriteErrors(Engine):
    def save_step(self, progress: Progress) -> None:
        with suppress(OSError):
            super().save_step(progress)


class ForkRestart(Engine):
    def fork(self, run: Run, asked: Asked) -> Outcome:
        return self.begin()


class SilentRestart(Engine):
    def load(self, number: int | None = None) -> Progress:
        try:
            return super().load(number)
        except Refused:
            self.save(progress := self.beginning())
            return progress

    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        if progress.ran:
            super().take(progress, prompt, answer)


class ValidatesLate(Engine):
    def execute(self, progress: Progress, step: Step, round_: int) -> None:
        progress.state |= self.run.step(step, progress.state)
        progress.ran.add((step.name, round_))
        self.save_step(progress)
        self.validate(progress.state)


class LossyValues(Engine):
    def migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        return super().migrate(json.loads(json.dumps(state, default=str)))


class RigidSchema(Engine):
    def migrate(self, state: dict[str, Any]) -> dict[str, Any]:
        if state.keys() - self.run.fields.keys():
            raise Refused("the checkpoint has a field that the schema lacks")
        return state


class AnyQuestion(Engine):
    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        stray = progress.waiting and prompt not in progress.waiting
        super().take(progress, progress.waiting[0] if stray else prompt, answer)

    def reply_unaddressed(self, run: Run, answer: str) -> Outcome:
        return self.reply(run, Asked("any|0|"), answer)


class ForgetsAnswer(Engine):
    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        if prompt not in progress.waiting:
            raise Refused("that question is not open")
        progress.answers[prompt] = answer


class SkipsQuestion(Engine):
    def recover(self, run: Run) -> Outcome:
        progress = self.load()
        progress.answers |= dict.fromkeys(progress.waiting, "")
        return self.advance(progress)


class Redrafts(Engine):
    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        super().take(progress, prompt, answer)
        self.execute(progress, self.run.workflow.first, 0)
        progress.answers[self.run.prompt(Asked(prompt).question, progress.state)] = answer


class Deadlocks(Engine):
    def recover(self, run: Run) -> Outcome:
        threading.Event().wait()
        return super().recover(run)


class TrustsStore(Engine):
    def load(self, number: int | None = None) -> Progress:
        blank = vars(self.beginning())
        return Progress(**blank | pickle.loads(self.store.read(number)[1]))


class DropsValues(Engine):
    def save(self, progress: Progress) -> None:
        with suppress(TypeError):
            json.dumps(progress.state)
            super().save(progress)


class SwallowsRouterError(Engine):
    def run_block(self, progress: Progress, block: Block, round_: int) -> bool:
        with suppress(*[RuntimeError] if isinstance(block, Switch) else []):
            return super().run_block(progress, block, round_)
        return True


class StartsOver(Engine):
    def start(self, run: Run) -> Outcome:
        return self.begin()


class LocksLocally(DoubleConsume):
    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        with local_lock():
            return super().reply(run, asked, answer)


class MatchesText(Engine):
    def identity(self, prompt: str) -> str:
        return prompt


class PassesBreakpoint(Engine):
    def load(self, number: int | None = None) -> Progress:
        progress = super().load(number)
        for prompt in progress.waiting:
            if self.run.workflow.askers[Asked(prompt).question].breakpoint:
                progress.answers[prompt] = ""
        return progress

    def take(self, progress: Progress, prompt: str, answer: str) -> None:
        with suppress(Refused):
            super().take(progress, prompt, answer)


class DropsUnknownSteps(Engine):
    def advance(self, progress: Progress) -> Outcome:
        if any(step not in self.run.steps() for step, _ in progress.ran):
            return Finished(progress.state)
        return super().advance(progress)
