"""The row of Google's Agent Development Kit."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.google_adk.known_issues import KNOWN

_LAZY_MODULES = (
    "google.adk.flows.llm_flows.auto_flow",
    "google.adk.auth.auth_preprocessor",
    "google.adk.models.google_llm",
    "google.adk.tools.agent_tool",
    "google.adk.workflow._llm_agent_wrapper",
    "google.adk.workflow._workflow",
    "google.adk.apps.compaction",
    "google.adk.agents._agent_router",
    "google.adk.tools.google_search_tool",
    "google.adk.tools.vertex_ai_search_tool",
    "google.adk.workflow._node_runner_utils",
    "google.adk.tools.mcp_tool.mcp_toolset",
    "resume_conformance.adapters.mcp_server",
    f"{__package__}.preload",
)


def resume_conformance_targets() -> list[Target]:
    return [
        agent_target(
            "google-adk/sqlite",
            "google_adk.agent:ADKAgent",
            "A resumable App with require_confirmation tools, on SqliteSessionService",
            requires=("google-adk>=2.10.0", "openai>=2.54.0"),
            calls={
                "start": "runner.run_async(new_message=message)",
                "recover": "runner.run_async(invocation_id=newest)",
                "reply": "runner.run_async(new_message=confirmations, invocation_id=asking)",
                "fork": "runner.rewind_async(rewind_before_invocation_id=asking), then as in start",
            },
            known=KNOWN,
            user_must=(
                "Make the App resumable, which it is not by default.",
                "Find the open confirmations and the newest invocation in the session.",
            ),
            preload=_LAZY_MODULES,
        )
    ]
