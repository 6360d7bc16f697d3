"""Whether a running workflow is busy, waits for answers, or cannot be replayed."""

from temporalio.client import Client, WorkflowExecutionDescription, WorkflowExecutionStatus

from resume_conformance import Asked, Parked
from resume_conformance.adapters.temporal.workflows import AnyWorkflow


class Progress:
    def __init__(self, client: Client) -> None:
        self._client = client
        # A query replays the whole history, so each length of it is queried once.
        self._prompts: dict[tuple[str, int], list[str]] = {}

    async def parked(self, found: WorkflowExecutionDescription) -> Parked | None:
        questions = await self._open_questions(found)
        return Parked(questions) if questions else None

    async def _open_questions(self, found: WorkflowExecutionDescription) -> list[Asked]:
        """Its own and its children's. There are none while any of them is busy."""
        handle = self._client.get_workflow_handle(found.id, run_id=found.run_id)
        raw = found.raw_description
        if raw.pending_workflow_task.attempt > 1:
            await self._raise_if_task_failed(found)
        if raw.HasField("pending_workflow_task") or raw.pending_activities:
            return []
        questions: list[Asked] = []
        for child in raw.pending_children:
            if not child.run_id:
                return []
            described = await self._client.get_workflow_handle(child.workflow_id).describe()
            running = described.status is WorkflowExecutionStatus.RUNNING
            if not (more := running and await self._open_questions(described)):
                return []
            questions += more
        moment = (found.run_id, found.history_length)
        if moment not in self._prompts:
            self._prompts[moment] = await handle.query(AnyWorkflow.open_questions)
        if (await handle.describe()).history_length != found.history_length:
            return []
        # An idle history ends with the workflow task that began to wait.
        address = {"workflow": found.id, "run": found.run_id, "task": found.history_length}
        return questions + [Asked(prompt, address) for prompt in self._prompts[moment]]

    async def _raise_if_task_failed(self, found: WorkflowExecutionDescription) -> None:
        """Such a run stays RUNNING, and the server retries its task until new code is deployed."""
        handle = self._client.get_workflow_handle(found.id, run_id=found.run_id)
        for event in reversed((await handle.fetch_history()).events):
            if event.HasField("workflow_task_completed_event_attributes"):
                return
            attributes = event.workflow_task_failed_event_attributes
            if attributes.failure.HasField("application_failure_info"):
                raise await self._client.data_converter.decode_failure(attributes.failure)
