"""Agno's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.agno.known_issues import KNOWN


def resume_conformance_targets() -> list[Target]:
    return [
        _target("agent", "when a run ends or pauses (the default)", "2.3.21"),
        _target("tool-batch", "after each batch of tools too", "2.6.19", checkpoint="tool-batch"),
    ]


def _target(profile: str, when: str, oldest: str, **options: str) -> Target:
    return agent_target(
        f"agno/{profile}",
        "agno.agent:AgnoAgent",
        f"An Agent with requires_confirmation tools on SqliteDb, saved {when}",
        options=options,
        # Older releases import greenlet through SQLAlchemy, and do not require it.
        requires=(f"agno[openai,sqlite]>={oldest}", "greenlet>=3.5.6"),
        calls={
            "start": "agent.run(message, run_id=...)",
            "recover": "agent.continue_run(run_id=...), unless the last run is paused",
            "reply": "requirement.confirm() or reject(), then "
            "agent.continue_run(run_id=..., requirements=requirements)",
            "fork": 'agent.continue_run(run_id=..., continue_from="last_user", fork=True)',
        },
        known=KNOWN[profile],
        preload=(
            "agno.agent._response",
            "agno.offload.store",
            "agno.tools.mcp",
            "resume_conformance.adapters.mcp_server",
        ),
        env={"AGNO_TELEMETRY": "false"},
    )
