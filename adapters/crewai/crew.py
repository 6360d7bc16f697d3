"""The adapter for a checkpointed Crew: one task for each step, in order."""

import io
import json
import sys
from collections.abc import Mapping
from typing import Any, ClassVar, Final

from crewai import Crew, RuntimeState, Task
from crewai.core.providers.human_input import SyncHumanInputProvider, set_provider
from crewai.events.event_bus import crewai_event_bus
from crewai.state import JsonProvider

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Damage,
    Finished,
    Outcome,
    Parked,
    Run,
    Unsupported,
    damaged_json,
    watch_writes,
)
from resume_conformance.adapters.crewai import stores
from resume_conformance.adapters.crewai.data_folder import keep_data_in_store
from resume_conformance.adapters.crewai.preload import preload
from resume_conformance.adapters.crewai.race import Race
from resume_conformance.adapters.crewai.scripted_agent import (
    TASK,
    StepTool,
    fields_in,
    scripted_agent,
)

preload()

_SAVED_ON: Final = "task_completed"


class LeftWaiting(BaseException):
    """Nobody answers the prompt. No `except Exception` of CrewAI's may take that for a failure."""


class Reviewer(SyncHumanInputProvider):
    """The person at CrewAI's console prompt, who has answers for some questions."""

    def __init__(self, answers: Mapping[str, str]) -> None:
        self.answers = answers

    def handle_feedback(self, formatted_answer: Any, context: Any) -> Any:
        prompt = json.loads(formatted_answer.output)["prompt"]
        answer = self.answers.get(Asked(prompt).question)
        if answer is None:
            raise LeftWaiting(prompt)
        # The empty line accepts the output that the answer leads to.
        sys.stdin = io.StringIO(f"{answer}\n\n")
        return super().handle_feedback(formatted_answer, context)


class CheckpointedCrew(Adapter):
    supports = ("kill-in-step", "write-faults", "concurrent-recovery", "changing-question")
    lacks: Mapping[Ability, str] = {
        "questions-in-one-step": "a task has one review, and no checkpoint between its rounds",
        "questions-at-once": "a Crew has one console prompt",
        "dynamic-fan-out": "a Crew's tasks are fixed before it starts",
        "parallel": "async tasks run side by side, but a branch cannot be a chain of tasks",
        "parallel-questions": "a Crew has one console prompt",
        "switch": "a ConditionalTask can only skip itself, by the output of the task before it",
        "breakpoint": "a Crew pauses only for feedback",
        "named-start": "kickoff takes no id, so a second start is another run",
        "renamed-step": "a Crew is restored with the tasks in its checkpoint, not the code's",
        "loop": "a Crew runs each task once",
        "nested": "a task cannot be a Crew",
        "typed-state": "a Crew has no state: its tasks hand each other text",
        "fork-with-answer": "Crew.fork takes no answer: the new branch asks again",
        "unaddressed-reply": "the console prompt is the only form of reply",
        "concurrent-replies": "an answer is typed into the one process that shows the prompt",
    }

    def open(self, run: Run) -> None:
        if any(kind not in (str, int) for kind, _ in run.fields.values()):
            raise Unsupported("tasks hand each other text, so the application encodes its values")
        keep_data_in_store(run)
        watch_writes(run, JsonProvider, "checkpoint")
        self.race = Race(run, JsonProvider, _SAVED_ON)
        self.race.run_overtakes = run.slow_store
        StepTool.current_run = run
        self.checkpoints = stores.JsonCheckpoints(run.store)

    def start(self, run: Run) -> Outcome:
        agent = scripted_agent()
        tasks = [
            Task(
                description=TASK.format(step.name),
                expected_output="What the tool returned",
                agent=agent,
                human_input=bool(step.asks),
            )
            for step in run.steps().values()
        ]
        return self._kickoff(Crew(agents=[agent], tasks=tasks, checkpoint=self._config()), {})

    def recover(self, run: Run) -> Outcome:
        return self._kickoff(self._restored(), {})

    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        return self._kickoff(self._restored(), {asked.question: answer})

    def fork(self, run: Run, asked: Asked) -> Outcome:
        crew = Crew.fork(stores.restoring(asked.address))
        # A branch has no checkpoint until a task ends, and its reply needs one to restore.
        assert crewai_event_bus.runtime_state is not None
        crewai_event_bus.runtime_state.checkpoint(str(self.checkpoints.location))
        return self._kickoff(crew, {})

    def damage_store(self, run: Run, damage: Damage) -> bool:
        return stores.JsonCheckpoints(run.store).rewrite_newest(
            lambda text: damaged_json(text, damage, "entities", 0, "tasks", 0, "output")
        )

    def _config(self) -> Any:
        return self.checkpoints.config(_SAVED_ON)

    def _restored(self) -> Crew:
        # Left to chance, a Crew often loses a checkpoint. Losing those that follow a
        # restore shows what that does to finished tasks and to answers.
        self.race.run_overtakes = True
        return Crew.from_checkpoint(stores.restoring(self.checkpoints.newest()))

    def _kickoff(self, crew: Crew, answers: Mapping[str, str]) -> Outcome:
        set_provider(Reviewer(answers))
        try:
            crew.kickoff()
        except LeftWaiting as waiting:
            return Parked([Asked(str(waiting), self.checkpoints.newest())])
        return Finished(fields_in("\n".join(task.output.raw for task in crew.tasks if task.output)))


class ManuallyCheckpointedCrew(CheckpointedCrew):
    """Automatic checkpoints are off, and a callback writes one after each task."""

    location: ClassVar[str]

    def _config(self) -> Any:
        return None

    def _kickoff(self, crew: Crew, answers: Mapping[str, str]) -> Outcome:
        ManuallyCheckpointedCrew.location = str(self.checkpoints.location)
        # CrewAI makes its runtime state by itself only for automatic checkpoints.
        if crewai_event_bus.runtime_state is None:
            crewai_event_bus.set_runtime_state(RuntimeState(root=[crew]))
        crew.task_callback = write_checkpoint
        return super()._kickoff(crew, answers)


def write_checkpoint(output: object) -> None:
    # The flush leaves no handler to add an event while the record of events is serialized.
    crewai_event_bus.flush()
    assert crewai_event_bus.runtime_state is not None
    crewai_event_bus.runtime_state.checkpoint(ManuallyCheckpointedCrew.location)
