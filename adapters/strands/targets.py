"""The rows of Strands Agents."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.strands.known_issues import KNOWN


def resume_conformance_targets() -> list[Target]:
    return [
        _target("snapshot", "invocation", "after each invocation (the default)"),
        _target("per-message", "message", "after each message"),
    ]


def _target(profile: str, save_latest_on: str, when: str) -> Target:
    return agent_target(
        f"strands/{profile}",
        "strands.agent:StrandsAgent",
        f"An Agent with HumanInTheLoop, whose SnapshotSessionManager saves {when}",
        options={"save_latest_on": save_latest_on},
        requires=("strands-agents[openai]>=1.51.0",),
        calls={
            "start": "agent.invoke_async(message)",
            "recover": "agent.invoke_async(), on a new Agent with the same session",
            "reply": 'agent.invoke_async([{"interruptResponse": ...}]), likewise',
        },
        known=KNOWN[profile],
        preload=(
            "strands._context_manager.context_manager",
            "strands.agent._agent_delegation",
            "strands.multiagent",
            "strands.vended_plugins.context_offloader.plugin",
        ),
    )
