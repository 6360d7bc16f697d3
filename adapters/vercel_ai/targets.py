"""The row of Vercel's AI SDK."""

from resume_conformance import Target
from resume_conformance.adapters.node_target import node_target
from resume_conformance.adapters.vercel_ai.known_issues import KNOWN


def resume_conformance_targets() -> list[Target]:
    return [
        node_target(
            "vercel-ai/agent",
            "vercel_ai/agent.mjs",
            "ToolLoopAgent with toolApproval, and its messages in a file",
            ("ai@>=6.0.3", "@ai-sdk/openai", "zod"),
            ["@ai-sdk/mcp"],
            kind="agent",
            calls={
                "start": "agent.generate({ messages })",
                "reply": "add a tool-approval-response, then agent.generate({ messages })",
            },
            known=KNOWN,
            user_must=("Store the messages after each call, and add each answer only once.",),
        )
    ]
