"""Pydantic AI's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.pydantic_ai.known_issues import HISTORY, STORE

_REPLY = "agent.run(message_history=messages, deferred_tool_results=DeferredToolResults(...))"
_DELEGATING = (
    "For a sub-agent's approvals, set forward_deferred_calls, and write a DeferredStateStore that "
    "outlives the process."
)
_LAZY_MODULES = ("genai_prices.data", "resume_conformance.adapters.mcp_server")


def resume_conformance_targets() -> list[Target]:
    return [
        agent_target(
            "pydantic-ai/history",
            "pydantic_ai.history:SavedHistory",
            "An Agent with requires_approval tools, whose messages are saved after each run",
            requires=("pydantic-ai-slim[openai]>=1.39.0",),
            calls={"start": "agent.run(message)", "reply": _REPLY},
            also_report=("pydantic-ai-harness",),
            known=HISTORY,
            user_must=(
                "Load the newest messages before each run, and save them afterwards.",
                _DELEGATING,
            ),
            preload=_LAZY_MODULES,
        ),
        agent_target(
            "pydantic-ai/store",
            "pydantic_ai.stored:StoredConversation",
            "The same Agent, whose Conversation is kept in a SqliteConversationStore",
            # 0.75 has no such store. Each release of the package names its own Pydantic AI.
            requires=("pydantic-ai-slim[openai]>=2.78.0", "pydantic-ai-harness>=0.78.0"),
            calls={
                "start": "agent.run(message, conversation=store.load(id)), then store.save(result)",
                "reply": "the same with deferred_tool_results=DeferredToolResults(...)",
                "fork": "store.branch(id, at=0), then as in start",
            },
            default=False,
            known=STORE,
            user_must=(
                "Load the conversation before each run, and save it afterwards.",
                _DELEGATING,
            ),
            preload=_LAZY_MODULES,
        ),
        agent_target(
            "pydantic-ai/dbos",
            "pydantic_ai.on_dbos:OnDBOS",
            "The same Agent with DBOSDurability, in DBOS workflows on SQLite",
            requires=("pydantic-ai-slim[openai]>=1.39.0", "dbos>=2.7.0"),
            calls={
                "start": "agent.run(message) in a @DBOS.workflow",
                "recover": "DBOS.launch()",
                "reply": f"{_REPLY} in a new workflow",
            },
            user_must=(
                "Make each tool a @DBOS.step.",
                "Start each run with the messages of the last workflow that succeeded.",
                "Start the first workflow under your own id, so that a second start finds it.",
                "Switch on retries in model_step_config, since a workflow that fails is over.",
            ),
            known=HISTORY,
            preload=(
                *_LAZY_MODULES,
                "pydantic_ai.durable_exec.dbos",
                "dbos._sys_db_sqlite",
                "sqlalchemy.dialects.sqlite",
            ),
        ),
    ]
