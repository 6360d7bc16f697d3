"""The same graph as a Durable Task orchestration, on the SDK's in-memory backend."""

from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import grpc  # type: ignore[import-untyped]
from agent_framework_durabletask import DurableAIAgentWorker, DurableWorkflowClient
from durabletask.client import OrchestrationStatus, TaskHubGrpcClient
from durabletask.grpc_options import GrpcChannelOptions
from durabletask.history import TaskCompletedEvent, TaskScheduledEvent
from durabletask.internal.orchestrator_service_pb2_grpc import (
    add_TaskHubSidecarServiceServicer_to_server,
)
from durabletask.testing import InMemoryOrchestrationBackend
from durabletask.worker import ConcurrencyOptions, TaskHubGrpcWorker

from resume_conformance import Ability, Adapter, Asked, Failed, Finished, Outcome, Parked, Run
from resume_conformance.adapters.agent_framework.graph import NO_API, SHAPES, build, workflow_name

_IN_MEMORY = "the local backend keeps its history in the memory of its own process"
_NO_FORK = "an orchestration can be restarted from its beginning, and not from a request"
# A history repeats the state in each event, and outgrows gRPC's 4 MB with a large value.
_CHANNEL = GrpcChannelOptions(
    max_receive_message_length=-1, raw_options=[("grpc.enable_http_proxy", 0)]
)
# Each connected worker keeps one thread of the server.
_SERVER_THREADS = 100


class DurableTaskAdapter(Adapter):
    supports: Collection[Ability] = (
        *SHAPES,
        "concurrent-replies",
        "concurrent-recovery",
        "named-start",
    )
    lacks: Mapping[Ability, str] = {
        **NO_API,
        "kill-in-step": "the local test backend never redelivers the work of a worker that died; "
        "that is a limit of this backend, and says nothing about Durable Task Scheduler",
        "nested": "the local test backend does not tell a child orchestration who its parent is, "
        "and Agent Framework refuses to start a sub-workflow without that",
        "fork": _NO_FORK,
        "fork-with-answer": _NO_FORK,
        "write-faults": _IN_MEMORY,
        "damage-store": _IN_MEMORY,
        "copy-store": _IN_MEMORY,
    }
    # The backend may sit on each work item for a tenth of a second.
    delivery_delay = 1.0

    @contextmanager
    def serve(self, folder: Path) -> Iterator[Mapping[str, Any]]:
        # The backend's own start() listens on every interface.
        server = grpc.server(
            ThreadPoolExecutor(_SERVER_THREADS), options=_CHANNEL.to_grpc_options()
        )
        backend = InMemoryOrchestrationBackend()
        add_TaskHubSidecarServiceServicer_to_server(backend, server)  # type: ignore[no-untyped-call]
        port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield {"address": f"127.0.0.1:{port}"}
        finally:
            backend.stop()
            server.stop(grace=None).wait()

    def open(self, run: Run) -> None:
        self._hub = TaskHubGrpcClient(host_address=run.server["address"], channel_options=_CHANNEL)
        self._client = DurableWorkflowClient(self._hub, workflow_name=workflow_name(run))

    def start(self, run: Run) -> None:
        self._launch(run)
        self._client.start_workflow("Begin.", instance_id=run.id)

    def recover(self, run: Run) -> None:
        self._launch(run)

    def reply(self, run: Run, asked: Asked, answer: str) -> None:
        self._client.send_hitl_response(run.id, asked.address, answer)

    def watch(self, run: Run) -> Outcome | None:
        found = self._hub.get_orchestration_state(run.id)
        if found and found.failure_details:
            return Failed(found.failure_details.message)
        # For a run that is gone, it is await_workflow_output that refuses.
        if found is None or found.runtime_status is OrchestrationStatus.COMPLETED:
            outputs = self._client.await_workflow_output(run.id, timeout_seconds=1)
            return Finished(outputs[-1].state if outputs else None)
        if self._is_idle(run) and (requests := self._client.get_pending_hitl_requests(run.id)):
            return Parked([Asked(request["data"], request["request_id"]) for request in requests])
        return None

    def erase_store(self, run: Run) -> None:
        # Only an ended orchestration can be purged, and it takes a worker to end one.
        self.open(run)
        self._launch(run)
        self._hub.terminate_orchestration(run.id)
        self._hub.wait_for_orchestration_completion(run.id)
        self._hub.purge_orchestration(run.id)

    def _launch(self, run: Run) -> None:
        worker = TaskHubGrpcWorker(
            host_address=run.server["address"],
            channel_options=_CHANNEL,
            # The default follows the number of cores, and a held step keeps its thread.
            concurrency_options=ConcurrencyOptions(maximum_thread_pool_workers=32),
        )
        # Trials share the backend: take only this run's work.
        worker.use_work_item_filters()
        host = DurableAIAgentWorker(worker, deployment_mode="isolated_v2")
        host.configure_workflow(build(run))
        # It ends with its process: stop() would spend a second, and has nothing to save.
        host.start()

    def _is_idle(self, run: Run) -> bool:
        """Whether no activity is open. A request already shows while its siblings still run."""
        events = self._hub.get_orchestration_history(run.id)
        scheduled = {e.event_id for e in events if isinstance(e, TaskScheduledEvent)}
        completed = {e.task_scheduled_id for e in events if isinstance(e, TaskCompletedEvent)}
        return scheduled <= completed
