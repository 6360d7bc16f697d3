"""CrewAI's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.crewai import known_issues
from resume_conformance.adapters.crewai.agent_row import AGENT, AGENT_WITH_RECIPE, CONVERSATION
from resume_conformance.adapters.crewai.sqlite_version import sqlite_shortfall

PACKAGE = "resume_conformance.adapters.crewai"
_WITH_PERSIST = ("crewai>=1.7.2",)
# CheckpointConfig(restore_from=...) and fork came with this release.
_WITH_CHECKPOINTS = ("crewai>=1.14.2",)
# Earlier releases cannot write the checkpoint of an agent that has a tool.
_WITH_CREW_CHECKPOINTS = ("crewai>=1.14.6",)

_CREW_CALLS = {
    "start": "Crew(agents, tasks, checkpoint=CheckpointConfig(location)).kickoff()",
    "recover": "Crew.from_checkpoint(CheckpointConfig(restore_from=newest)).kickoff()",
    "reply": "the same, typing the answer at the prompt of Task(human_input=True)",
    "fork": "Crew.fork(CheckpointConfig(restore_from=parked)).kickoff()",
}
_OWN_ID = "Choose the flow's id, and keep it outside the flow."
_NEWEST = "Find the run's newest checkpoint, and stop if there is none."
_CONFIG_AGAIN = "Pass the checkpoint settings again to a restored or answered Flow."
_FLUSH = (
    "Call crewai_event_bus.flush() at the top of each router and of each listener of an answer, "
    "so that the checkpoint before it is written first."
)
_CHECK_FEEDBACK = (
    "In the listener of an answer, raise if its argument is not the feedback. "
    "A restored Flow can pass None."
)
_OWN_QUESTION = (
    "Type an answer only at the prompt of its own question. CrewAI records no open question."
)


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
            requires=_WITH_PERSIST,
            calls={
                "start": 'MyFlow().kickoff(inputs={"id": run_id})',
                "recover": 'MyFlow().kickoff(inputs={"id": run_id})',
                "reply": "MyFlow.from_pending(flow_id).resume(answer)",
            },
            known=known_issues.PERSIST,
            user_must=[_OWN_ID, _CHECK_FEEDBACK],
        ),
        Target(
            "crewai/checkpoint-json",
            f"{PACKAGE}.checkpointed_flow:CheckpointedFlow",
            "A Flow with a checkpoint after each method, stored in JSON files",
            requires=_WITH_CHECKPOINTS,
            calls=_checkpoint_calls("JsonProvider"),
            known=known_issues.CHECKPOINTED_FLOW,
            user_must=[_NEWEST, _CONFIG_AGAIN, _FLUSH, _CHECK_FEEDBACK],
        ),
        Target(
            "crewai/checkpoint-sqlite",
            f"{PACKAGE}.checkpointed_flow:SqliteCheckpointedFlow",
            "A Flow with a checkpoint after each method, stored in SQLite",
            requires=_WITH_CHECKPOINTS,
            calls=_checkpoint_calls("SqliteProvider"),
            default=False,
            missing=sqlite_shortfall(),
            known=known_issues.CHECKPOINTED_FLOW,
            user_must=[_NEWEST, _CONFIG_AGAIN, _FLUSH, _CHECK_FEEDBACK],
        ),
        Target(
            "crewai/crew",
            f"{PACKAGE}.crew:CheckpointedCrew",
            "A Crew with a scripted LLM and a checkpoint after each task, stored in JSON files",
            requires=_WITH_CREW_CHECKPOINTS,
            calls=_CREW_CALLS,
            default=False,
            known=known_issues.CREW,
            user_must=[_NEWEST, _OWN_QUESTION],
        ),
        Target(
            "crewai/crew-manual",
            f"{PACKAGE}.crew:ManuallyCheckpointedCrew",
            "As crewai/crew, with a checkpoint that a callback writes after each task",
            requires=_WITH_CREW_CHECKPOINTS,
            calls=_CREW_CALLS | {"start": "Crew(agents, tasks, task_callback=save).kickoff()"},
            default=False,
            env={"CREWAI_DESERIALIZE_CALLBACKS": "1"},
            known=known_issues.MANUAL_CREW,
            user_must=[
                "After each task, call crewai_event_bus.flush() and then "
                "crewai_event_bus.runtime_state.checkpoint(location).",
                "Set CREWAI_DESERIALIZE_CALLBACKS=1, since the checkpoint names that callback.",
                _NEWEST,
                _OWN_QUESTION,
            ],
        ),
    ]
    factory, recipe = f"{PACKAGE}.workaround:WithRecipe", "adapters/crewai/recipe.py"
    # The recipe checks a Flow through its definition, which names providers from this release on.
    flow_with_recipe = rows[0].workaround("crewai", factory, recipe, requires=("crewai>=1.15.0",))
    return [*rows, AGENT, CONVERSATION, flow_with_recipe, AGENT_WITH_RECIPE]
