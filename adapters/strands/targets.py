"""The rows of Strands Agents."""

from typing import Any

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.strands.known_issues import KNOWN

_SAVES = "An Agent with HumanInTheLoop, whose SnapshotSessionManager saves after each"
_SNAPSHOTS_CAME = "1.51.0"  # The first release with a SnapshotSessionManager.
_CALLS = {
    "start": "agent.invoke_async(message)",
    "recover": "agent.invoke_async(), on a new Agent with the same session",
    "reply": 'agent.invoke_async([{"interruptResponse": ...}]), likewise',
}
_RECOVER = "After a crash, build the Agent again and invoke it with no prompt."
# A Swarm builds a client for Bedrock, which must not look for real credentials.
_NO_AWS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "none",
    "AWS_SECRET_ACCESS_KEY": "none",
    "AWS_DEFAULT_REGION": "us-east-1",
}


def resume_conformance_targets() -> list[Target]:
    return [
        _target(
            "snapshot",
            "snapshot:OnSnapshots",
            f"{_SAVES} invocation (the default)",
            user_must=(_RECOVER,),
        ),
        _target(
            "per-message",
            "snapshot:OnSnapshots",
            f"{_SAVES} message",
            options={"save_latest_on": "message"},
            user_must=('Pass save_latest_on="message", which is not the default.', _RECOVER),
        ),
        _target(
            "checkpointing",
            "snapshot:Checkpointing",
            "As strands/snapshot, with checkpointing=True (experimental)",
            user_must=("Store each checkpoint, and pass it back to go on or to recover.",),
            default=False,
        ),
        _target(
            "file-session",
            "file_session:OnFiles",
            "An Agent with a hook that interrupts, on a FileSessionManager",
            oldest="1.20.0",
            user_must=("Ask in a BeforeToolCallEvent hook, and apply any edit there.", _RECOVER),
        ),
    ]


def _target(
    profile: str, factory: str, summary: str, oldest: str = _SNAPSHOTS_CAME, **details: Any
) -> Target:
    fork = {"fork": "session.restore_snapshot(agent, snapshot_id=the one kept at the pause)"}
    return agent_target(
        f"strands/{profile}",
        f"strands.{factory}",
        summary,
        requires=(f"strands-agents[openai]>={oldest}",),
        calls=_CALLS | (fork if factory.startswith("snapshot") else {}),
        known=KNOWN[profile],
        env=_NO_AWS,
        preload=(
            "strands._context_manager.context_manager",
            "strands.agent._agent_delegation",
            "strands.vended_plugins.context_offloader.plugin",
        ),
        **details,
    )
