"""The row of CrewAI's agent, and the known causes of its findings."""

from dataclasses import replace

from resume_conformance import Known
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.crewai.known_issues import CHECKPOINTED_FLOW

_RECIPE = "workaround/crewai-agent"
_STARTS_OVER = Known(
    ["PC", "EO"],
    "Save each answer of the model before its tools run, and each result before the model sees it. "
    "After a crash, kick off again with those in place of new calls.",
    id="crewai-agent-starts-over",
    since="crewai 1.15.1 or earlier",
    title="A restored Agent starts its conversation again",
    explanation="""Even with a checkpoint on every event, the saved agent lacks its messages.
    `Agent.from_checkpoint(...).kickoff(...)` asks the model from the start, and each tool is called
    again. We found no issue about it, but a review of the change that added the feature says
    so.""",
    example="agent/kill-in-model",
    reproduction="examples/reproductions/crewai_agent_starts_over.py",
    upstream_report="https://github.com/crewAIInc/crewAI/pull/5529",
    workaround=_RECIPE,
)
_IN_BACKGROUND = [
    replace(cause, faults=["lagging-*"], example="agent/lagging-start", workaround=_RECIPE)
    for cause in CHECKPOINTED_FLOW
    if cause.id == "crewai-checkpoint-in-background"
]
_RACE = [cause for cause in CHECKPOINTED_FLOW if cause.id == "crewai-checkpoint-race"]

AGENT = agent_target(
    "crewai/agent",
    "crewai.agent:CheckpointedAgent",
    "An Agent with a checkpoint on every event, stored in JSON files",
    requires=("crewai>=1.15.1",),
    calls={
        "start": 'Agent(checkpoint=CheckpointConfig(on_events=["*"])).kickoff(message)',
        "recover": "Agent.from_checkpoint(CheckpointConfig(restore_from=newest)).kickoff(message)",
    },
    known=(_STARTS_OVER, *_IN_BACKGROUND, *_RACE),
    user_must=("Checkpoint on every event: by default an Agent by itself writes none.",),
)
AGENT_WITH_RECIPE = AGENT.workaround(
    "crewai-agent",
    "resume_conformance.adapters.crewai.agent_workaround:WithRecipe",
    "adapters/crewai/agent_recipe.py",
)
