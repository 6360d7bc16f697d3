"""LangChain's row of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.langchain.known_issues import KNOWN


def resume_conformance_targets() -> list[Target]:
    row = agent_target(
        "langchain/agent",
        "langchain.agent:LangChainAgent",
        "create_agent with HumanInTheLoopMiddleware on SqliteSaver, with default settings",
        requires=(
            "langchain>=1.0.0",
            "langchain-openai>=1.0.0",
            "langgraph-checkpoint-sqlite>=2.0.11",
        ),
        also_report=("langgraph", "langgraph-checkpoint"),
        calls={
            "start": 'agent.invoke({"messages": [message]}, config)',
            "recover": "agent.invoke(None, config)",
            "reply": 'agent.invoke(Command(resume={id: {"decisions": [...]}}), config)',
        },
        known=KNOWN,
        preload=("langchain_core.tracers.context", "langchain_core.tracers.stdout"),
    )
    factory = "resume_conformance.adapters.langchain.workaround:WithRecipe"
    return [row, row.workaround("langchain", factory, "adapters/langchain/recipe.py")]
