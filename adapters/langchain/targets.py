"""LangChain's row of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.langchain.known_issues import KNOWN
from resume_conformance.adapters.langgraph.targets import RECIPE, RECIPE_NEEDS, on_postgres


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
    return [row, *_with_recipe(row)]


def _with_recipe(row: Target) -> list[Target]:
    package, recipe = "resume_conformance.adapters.langchain", "adapters/langchain/recipe.py"
    duty = f"Copy {recipe} and {RECIPE}, on which it builds, and use it as its first lines show."
    factory, needs = f"{package}.workaround:WithRecipe", (*row.requires, RECIPE_NEEDS)
    return [
        row.workaround("langchain", factory, recipe, requires=needs, user_must=(duty,)),
        *on_postgres(row, "langchain", package, recipe, user_must=(duty,)),
    ]
