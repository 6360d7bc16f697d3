"""The row of the OpenAI Agents SDK for JavaScript."""

from resume_conformance import Target
from resume_conformance.adapters.node_target import node_target
from resume_conformance.adapters.openai_agents_js.known_issues import KNOWN


def resume_conformance_targets() -> list[Target]:
    return [
        node_target(
            "openai-agents-js/state",
            "openai_agents_js/agent.mjs",
            "An Agent with needsApproval tools, and its RunState in a file",
            ("@openai/agents@>=0.3.7", "zod"),
            ["openai"],
            kind="agent",
            calls={
                "start": "run(agent, [...history, user(message)])",
                "reply": "RunState.fromString(agent, saved), state.approve(item) or reject(item), "
                "then run(agent, state)",
            },
            known=KNOWN,
            user_must=(
                "Store the RunState while the run waits, and use it only once.",
                "For an MCP server of your own, set needsApproval on the tools of getAllMcpTools.",
            ),
            env={"OPENAI_AGENTS_DISABLE_TRACING": "1"},
        )
    ]
