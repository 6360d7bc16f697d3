"""The Agent Framework rows of the matrix."""

from resume_conformance import Known, Target

_ENV = {"AGENT_FRAMEWORK_USER_AGENT_DISABLED": "true"}

_FILE_ADVICE = (
    Known(
        ("CO",),
        "Nothing claims a pending request. Let one reply through for each request id, with a "
        "unique key in a database of your own, or host the workflow on Durable Task.",
        codes=("consumed-twice", "answer-replaced"),
    ),
    Known(
        ("EO",),
        "A checkpoint that cannot be saved is only logged. Have the storage's save() end the "
        "process on an error, or derive idempotency keys from the run's input.",
        scenarios=("*/store-write-fails",),
    ),
    Known(
        ("PC", "EO"),
        "A checkpoint follows a whole superstep, which holds all parallel executors and a "
        "sub-workflow's run up to its next request. Give each of their calls an idempotency key.",
        scenarios=("fan-out/*", "nested/*"),
    ),
    Known(
        ("CV", "LV"),
        "A field that a checkpoint lacks is taken as empty, and the run then ends IDLE. Treat a "
        "run as done only when it has yielded its output.",
        codes=("damage-unnoticed", "false-finish"),
    ),
)


def resume_conformance_targets() -> list[Target]:
    return [
        Target(
            id="agent-framework/file",
            factory="resume_conformance.adapters.agent_framework.file:FileAdapter",
            summary="A workflow on FileCheckpointStorage",
            requires=("agent-framework-core",),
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
            known=_FILE_ADVICE,
        ),
        Target(
            id="agent-framework/durable-task",
            factory="resume_conformance.adapters.agent_framework.durable_task:DurableTaskAdapter",
            summary="A workflow as a Durable Task orchestration, on the in-memory test backend",
            requires=("agent-framework-durabletask", "agent-framework-core"),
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
    ]
