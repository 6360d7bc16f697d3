"""Mastra's rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.mastra import known_issues
from resume_conformance.adapters.node_target import node_target

_PACKAGES = ("@mastra/core@>=1.55.0", "@mastra/libsql", "zod")
# A crashed run can be restarted once its lease has ended, which by default takes 15 s.
_SHORT_LEASE = {"MASTRA_AGENT_THREAD_LEASE_TTL_MS": "3000"}


def resume_conformance_targets() -> list[Target]:
    return [
        node_target(
            "mastra/workflow",
            "mastra/workflow.mjs",
            "A workflow on LibSQLStore, with a lease of 3 s",
            _PACKAGES,
            calls={
                "start": "run.start({ inputData: {} })",
                "recover": "getWorkflowRunById(runId), then run.restart() if it is active",
                "reply": "run.resume({ step, resumeData })",
                "fork": "run.timeTravel({ step })",
            },
            known=known_issues.WORKFLOW,
            user_must=(
                "Call restart() again after WORKFLOW_RESTART_RUN_OWNED, once the lease has ended.",
            ),
            env=_SHORT_LEASE,
        ),
        node_target(
            "mastra/agent",
            "mastra/agent.mjs",
            "An Agent with requireApproval tools, and Memory on LibSQLStore",
            (*_PACKAGES, "@mastra/memory"),
            ["@mastra/mcp"],
            kind="agent",
            calls={
                "start": "agent.generate(message, { memory })",
                "reply": "agent.approveToolCallGenerate({ runId, toolCallId }), or decline",
            },
            known=known_issues.AGENT,
        ),
    ]
