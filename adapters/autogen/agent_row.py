"""The row of AutoGen's agent, and the known causes of its findings."""

from resume_conformance import Known
from resume_conformance.adapters.agent_target import agent_target

_UNSAVED = Known(
    ["PC", "EO", "LV"],
    "Save each answer of the model before its tools run, and each result before the model sees it. "
    "After a crash, run the task again with those in place of new calls.",
    faults=["kill-during-call", "sigterm-in-call", "*-then-message"],
    id="autogen-call-unsaved",
    since="autogen-agentchat 0.7.0 or earlier",
    title="An agent's tool call that is cut short cannot be taken up again",
    explanation="""One run holds both the model's answer and its tool calls. State from before it
    lacks the answer, so the model calls the tool again with a new id, and in the first run there is
    no state at all. State that is saved during the call has a call with no result, which model APIs
    refuse. We found no report of this.""",
    example="agent/new-message",
    reproduction="examples/reproductions/autogen_agent_unsaved_call.py",
    workaround="workaround/autogen-agent",
)

AGENT = agent_target(
    "autogen/agent",
    "autogen.assistant:Assistant",
    "An AssistantAgent, saved by the application after each round of tool calls",
    preload=("autogen_ext.tools.mcp", "resume_conformance.adapters.mcp_server"),
    requires=("autogen-agentchat>=0.7.0", "autogen-ext[openai]>=0.7.0"),
    calls={
        "start": "agent.run(task=message), then run() until it says something, with "
        "agent.save_state() after each",
        "recover": "agent.load_state(saved), then agent.run()",
    },
    known=(_UNSAVED,),
    user_must=("Run one round of tool calls at a time, and save the state after each.",),
)
AGENT_WITH_RECIPE = AGENT.workaround(
    "autogen-agent",
    "resume_conformance.adapters.autogen.agent_workaround:WithRecipe",
    "adapters/autogen/agent_recipe.py",
)
