"""The row of Google's Agent Development Kit."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.google_adk.known_issues import KNOWN
from resume_conformance.adapters.google_adk.older_issues import OLDER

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
# Some releases look for Google's credentials before they call any MCP server, and LiteLLM would
# download its list of prices.
_OFFLINE = {
    "GOOGLE_API_USE_CLIENT_CERTIFICATE": "false",
    "NO_GCE_CHECK": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
}


def resume_conformance_targets() -> list[Target]:
    return [
        agent_target(
            "google-adk/sqlite",
            "google_adk.agent:ADKAgent",
            "A resumable App with require_confirmation tools, on SqliteSessionService",
            requires=("google-adk>=1.21.0", "openai>=2.14.0"),
            calls={
                "start": "runner.run_async(new_message=message)",
                "recover": "runner.run_async(invocation_id=newest)",
                "reply": "runner.run_async(new_message=confirmations, invocation_id=asking)",
                "fork": "runner.rewind_async(rewind_before_invocation_id=asking), then as in start",
            },
            known=(*OLDER, *KNOWN),
            user_must=(
                "Make the App resumable, which it is not by default.",
                "Find the open confirmations and the newest invocation in the session.",
                "Send an edit as the confirmation's payload, and apply it in the tool.",
            ),
            env=_OFFLINE,
            preload=_LAZY_MODULES,
        )
    ]
