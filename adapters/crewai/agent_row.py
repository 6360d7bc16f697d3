"""The rows of CrewAI's agents, and the known causes of their findings."""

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
_MCP_UNRESTORABLE = Known(
    ["LV"],
    "Leave `mcps` out, and call the server from a tool class of your own.",
    shapes=["mcp"],
    errors=["TypeError"],
    id="crewai-mcp-checkpoint-unreadable",
    since="crewai 1.15.0 or earlier",
    title="The checkpoint of an Agent with MCP tools cannot be restored",
    explanation="""`kickoff` adds the tools of `mcps` to the agent, so its checkpoint lists them.
    `Agent.from_checkpoint` then hands each one's saved fields to a constructor that takes other
    arguments, and raises `TypeError`.""",
    example="agent/mcp-kill-in-tool",
    reproduction="examples/reproductions/crewai_agent_mcp_restore.py",
)
_SESSION_UNREADABLE = Known(
    ["LV"],
    "Keep the messages yourself, and pass them to kickoff.",
    errors=["ValidationError"],
    id="crewai-restored-session-refuses",
    since="crewai 1.15.44 or earlier",
    title="A restored conversation refuses every message",
    explanation="""`@persist` gives each saved message back with `None` in its unused fields, and
    the agent's first event does not allow that. So once a session has one saved message, each turn
    in another process raises `ValidationError`.""",
    example="agent/new-message",
    reproduction="examples/reproductions/crewai_conversation_restore.py",
)
_MCP_CLIENT = ("crewai.mcp.tool_resolver", "crewai.tools.mcp_native_tool")

AGENT = agent_target(
    "crewai/agent",
    "crewai.agent:CheckpointedAgent",
    "An Agent with a checkpoint on every event, stored in JSON files",
    preload=_MCP_CLIENT,
    # Earlier releases cannot write the checkpoint of an agent that has a tool.
    requires=("crewai>=1.14.6",),
    calls={
        "start": 'Agent(checkpoint=CheckpointConfig(on_events=["*"])).kickoff(message)',
        "recover": "Agent.from_checkpoint(CheckpointConfig(restore_from=newest)).kickoff(message)",
    },
    known=(_STARTS_OVER, _MCP_UNRESTORABLE, *_IN_BACKGROUND),
    user_must=("Checkpoint on every event: by default an Agent by itself writes none.",),
)
CONVERSATION = agent_target(
    "crewai/conversation",
    "crewai.conversation:Conversation",
    "An Agent with conversational=True (experimental), its session saved by @persist in SQLite",
    requires=("crewai>=1.15.44",),
    calls={"start": "handle_turn(message, session_id=...) on the Flow of agent.as_flow()"},
    default=False,
    known=(_SESSION_UNREADABLE,),
    user_must=("Put @persist on the session's Flow: by default its history is in memory.",),
)
AGENT_WITH_RECIPE = AGENT.workaround(
    "crewai-agent",
    "resume_conformance.adapters.crewai.agent_workaround:WithRecipe",
    "adapters/crewai/agent_recipe.py",
)
