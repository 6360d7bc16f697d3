"""Haystack's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_target import agent_target
from resume_conformance.adapters.haystack.known_issues import AGENT, PIPELINE

_REQUIRES = ("haystack-ai>=2.21.0",)
_NO_TELEMETRY = {"HAYSTACK_TELEMETRY_ENABLED": "False"}


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            "haystack/pipeline",
            "resume_conformance.adapters.haystack.pipeline:SnapshotOnError",
            "A Pipeline, resumed from the snapshot that an error leaves",
            requires=_REQUIRES,
            calls={
                "start": "pipeline.run(data), and save an error's pipeline_snapshot",
                "recover": "pipeline.run({}, pipeline_snapshot=saved)",
            },
            known=PIPELINE,
            user_must=("Save the snapshot of each error, and resume from the newest.",),
            preload=("haystack.tools.tool",),
            env=_NO_TELEMETRY,
        ),
        agent_target(
            "haystack/agent",
            "haystack.agent:SavedMessages",
            "An Agent whose messages the application saves after each run",
            # Older releases import httpx, and do not require it.
            requires=(*_REQUIRES, "httpx>=0.28.1"),
            calls={"start": "agent.run([*saved, message])"},
            known=AGENT,
            user_must=("Save the messages after each run, and check its exit_reason.",),
            env=_NO_TELEMETRY,
        ),
    ]
