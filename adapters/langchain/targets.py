"""LangChain's row of the matrix."""

from dataclasses import replace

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
            "reply": 'agent.invoke(Command(resume={"decisions": [...]}), config)',
            "fork": "agent.invoke(None, parked_config), from get_state_history",
        },
        known=KNOWN["agent"],
        preload=(
            "langchain_core.tracers.context",
            "langchain_core.tracers.stdout",
            "langchain.mcp",
            "langchain_mcp_adapters.client",
            "langchain_core.messages.block_translators.langchain_v0",
            "resume_conformance.adapters.mcp_server",
        ),
    )
    return [row, *_stronger(row), *_with_recipe(row)]


def _with_recipe(row: Target) -> list[Target]:
    package, recipe = "resume_conformance.adapters.langchain", "adapters/langchain/recipe.py"
    duty = f"Copy {recipe} and {RECIPE}, on which it builds, and use it as its first lines show."
    factory, needs = f"{package}.workaround:WithRecipe", (*row.requires, RECIPE_NEEDS)
    return [
        row.workaround("langchain", factory, recipe, requires=needs, user_must=(duty,)),
        *on_postgres(row, "langchain", package, recipe, user_must=(duty,)),
    ]


def _stronger(row: Target) -> list[Target]:
    sync = replace(
        row,
        id="langchain/sync",
        summary='As langchain/agent, with durability="sync"',
        options={"durability": "sync"},
        known=KNOWN["sync"],
        default=False,
    )
    per_call = replace(
        sync,
        id="langchain/per-call",
        factory=row.factory.replace("LangChainAgent", "PerCall"),
        summary='As langchain/sync, with interrupt_mode="per_call"',
        requires=("langchain>=1.7.1", *row.requires[1:]),
        calls={**row.calls, "reply": "agent.invoke(Command(resume={id: decision}), config)"},
        known=KNOWN["per-call"],
    )
    return [sync, per_call]
