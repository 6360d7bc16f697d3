"""Pydantic AI's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.pydantic_ai.known_issues import HISTORY

_REPLY = "agent.run(message_history=messages, deferred_tool_results=DeferredToolResults(...))"


def resume_conformance_targets() -> list[Target]:
    return [
        agent_target(
            "pydantic-ai/history",
            "pydantic_ai.history:SavedHistory",
            "An Agent with requires_approval tools, whose messages are saved after each run",
            requires=("pydantic-ai-slim[openai]>=1.39.0",),
            calls={"start": "agent.run(message)", "reply": _REPLY},
            known=HISTORY,
            user_must=("Load the messages before each run, and save them afterwards.",),
            preload=("genai_prices.data",),
        ),
        agent_target(
            "pydantic-ai/dbos",
            "pydantic_ai.on_dbos:OnDBOS",
            "The same Agent with DBOSDurability, in DBOS workflows on SQLite",
            requires=("pydantic-ai-slim[openai]>=2.14.0", "dbos>=2.30.0"),
            calls={
                "start": "agent.run(message) in a @DBOS.workflow",
                "recover": "DBOS.launch()",
                "reply": f"{_REPLY} in a new workflow",
            },
            user_must=(
                "Make each tool a @DBOS.step.",
                "Start each run with the messages of the last workflow that succeeded.",
            ),
            known=HISTORY,
            preload=("genai_prices.data", "dbos._sys_db_sqlite", "sqlalchemy.dialects.sqlite"),
        ),
    ]
