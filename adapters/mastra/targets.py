"""Mastra's rows of the matrix."""

from typing import Any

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
        _agent(
            "agent",
            "An Agent with requireApproval tools, and Memory on LibSQLStore",
            known=known_issues.AGENT,
        ),
        _agent(
            "durable-agent",
            'That Agent in createDurableAgent, with durableAgents: "auto"',
            recover="agent.listActiveRuns({ threadId }), then agent.recover(runId)",
            known=known_issues.DURABLE_AGENT,
            user_must=(
                "Call recover() again after DURABLE_AGENT_RUN_ACTIVE, once the lease has ended.",
                "On SIGTERM call mastra.shutdown(): a run that is aborted cannot be recovered.",
            ),
            default=False,
        ),
        _agent(
            "recover-resume",
            "The plain Agent, with recoverResume after a crash that follows an answer",
            recover="agent.recoverResume({ runId })",
            known=known_issues.RECOVER_RESUME,
            user_must=(
                "Keep the runId, and call recoverResume until the lease of 60 s has ended.",
            ),
            default=False,
        ),
    ]


def _agent(name: str, summary: str, recover: str = "", **details: Any) -> Target:
    calls = {
        "start": "agent.generate(message, { memory })",
        "recover": recover,
        "reply": "agent.approveToolCallGenerate({ runId, toolCallId }), or decline",
    }
    return node_target(
        f"mastra/{name}",
        f"mastra/{name.replace('-', '_')}.mjs",
        summary,
        (*_PACKAGES, "@mastra/memory"),
        ["@mastra/mcp"],
        kind="agent",
        calls={operation: call for operation, call in calls.items() if call},
        **details,
    )
