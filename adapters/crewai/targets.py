"""CrewAI's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.crewai import known_issues
from resume_conformance.adapters.crewai.sqlite_version import sqlite_shortfall

PACKAGE = "resume_conformance.adapters.crewai"
REQUIRES = ("crewai>=1.15.1",)


def _checkpoint_calls(provider: str) -> dict[str, str]:
    config = f'CheckpointConfig(on_events=["method_execution_finished"], provider={provider}())'
    return {
        "start": f"MyFlow(checkpoint=config).kickoff(), with config = {config}",
        "recover": "MyFlow.from_checkpoint(CheckpointConfig(restore_from=newest))"
        ".kickoff(from_checkpoint=config)",
        "reply": "MyFlow.from_pending(flow_id, checkpoint=config).resume(answer)",
        "fork": "MyFlow.fork(CheckpointConfig(restore_from=parked))"
        ".kickoff(from_checkpoint=config)",
    }


def resume_conformance_targets() -> list[Target]:
    rows = [
        Target(
            "crewai/persist",
            f"{PACKAGE}.flows:PersistedFlow",
            "A Flow with @persist on its class, stored in SQLite",
            requires=REQUIRES,
            calls={
                "start": 'MyFlow().kickoff(inputs={"id": run_id})',
                "recover": 'MyFlow().kickoff(inputs={"id": run_id})',
                "reply": "MyFlow.from_pending(flow_id).resume(answer)",
            },
            known=known_issues.PERSIST,
        ),
        Target(
            "crewai/checkpoint-json",
            f"{PACKAGE}.flows:CheckpointedFlow",
            "A Flow with a checkpoint after each method, stored in JSON files",
            requires=REQUIRES,
            calls=_checkpoint_calls("JsonProvider"),
            known=known_issues.CHECKPOINTED_FLOW,
        ),
        Target(
            "crewai/checkpoint-sqlite",
            f"{PACKAGE}.flows:SqliteCheckpointedFlow",
            "A Flow with a checkpoint after each method, stored in SQLite",
            requires=REQUIRES,
            calls=_checkpoint_calls("SqliteProvider"),
            default=False,
            missing=sqlite_shortfall(),
            known=known_issues.CHECKPOINTED_FLOW,
        ),
        Target(
            "crewai/crew",
            f"{PACKAGE}.crew:CheckpointedCrew",
            "A Crew with a scripted LLM and a checkpoint after each task, stored in JSON files",
            requires=REQUIRES,
            calls={
                "start": "Crew(agents, tasks, checkpoint=CheckpointConfig(location)).kickoff()",
                "recover": "Crew.from_checkpoint(CheckpointConfig(restore_from=newest)).kickoff()",
                "reply": "the same, typing the answer at the prompt of Task(human_input=True)",
                "fork": "Crew.fork(CheckpointConfig(restore_from=parked)).kickoff()",
            },
            default=False,
            known=known_issues.CREW,
        ),
    ]
    factory, recipe = f"{PACKAGE}.workaround:WithRecipe", "adapters/crewai/recipe.py"
    return [*rows, rows[0].workaround("crewai", factory, recipe, known=known_issues.RECIPE)]
