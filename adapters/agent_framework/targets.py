"""The Agent Framework rows of the matrix."""

from resume_conformance import Target
from resume_conformance.adapters.agent_framework import known_issues
from resume_conformance.adapters.agent_framework.agent_row import (
    AGENT,
    AGENT_IN_WORKFLOW,
    AGENT_PER_CALL,
)

_ENV = {"AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true"}
_ALLOW = (
    "Give each run a workflow name and a folder of its own, and list your classes in "
    "allowed_checkpoint_types."
)


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="agent-framework/file",
            factory="resume_conformance.adapters.agent_framework.file:FileAdapter",
            summary="A workflow on FileCheckpointStorage",
            requires=("agent-framework-core>=1.0.0",),
            calls={
                "start": "WorkflowBuilder(name=..., checkpoint_storage=storage).build().run(task)",
                "recover": "workflow.run(checkpoint_id=...), with the id from storage.get_latest",
                "reply": "workflow.run(checkpoint_id=latest, responses={request_id: answer})",
                "fork": "workflow.run(checkpoint_id=parked), with or without responses=",
            },
            env=_ENV,
            preload=(
                "agent_framework._workflows._checkpoint_encoding",
                "concurrent.futures.thread",
            ),
            warm_up=True,
            known=known_issues.FILE,
            user_must=[_ALLOW],
        ),
        Target(
            id="agent-framework/functional",
            factory="resume_conformance.adapters.agent_framework.functional:FunctionalAdapter",
            summary="A @workflow function (experimental), with a checkpoint after each @step",
            # @workflow came with 1.2.
            requires=("agent-framework-core>=1.2.0",),
            calls={
                "start": "my_workflow.build(checkpoint_storage=storage).run(task)",
                "recover": "workflow.run(checkpoint_id=...), with the id from storage.get_latest",
                "reply": "workflow.run(checkpoint_id=latest, responses={request_id: answer})",
                "fork": "workflow.run(checkpoint_id=parked), with or without responses=",
            },
            env=_ENV,
            default=False,
            known=known_issues.FUNCTIONAL,
            user_must=[
                _ALLOW,
                "Call request_info inside a @step, since only the results of steps are saved.",
                "Give each request an id that names its question and round, and each step that "
                "closes over variables a replay_key.",
            ],
        ),
        Target(
            id="agent-framework/durable-task",
            factory="resume_conformance.adapters.agent_framework.durable_task:DurableTaskAdapter",
            summary="A workflow as a Durable Task orchestration, on the in-memory test backend",
            # Its first stable release needs this core.
            requires=("agent-framework-durabletask>=1.0.0", "agent-framework-core>=1.19.0"),
            also_report=("durabletask",),
            calls={
                "start": "DurableWorkflowClient.start_workflow(task, instance_id=...)",
                "recover": "DurableAIAgentWorker.configure_workflow(workflow), then start()",
                "reply": "DurableWorkflowClient.send_hitl_response(instance, request_id, answer)",
            },
            env=_ENV,
            preload=("grpc._channel", "grpc._interceptor", "grpc._simple_stubs"),
            default=False,
        ),
        AGENT,
        AGENT_PER_CALL,
        AGENT_IN_WORKFLOW,
    ]
