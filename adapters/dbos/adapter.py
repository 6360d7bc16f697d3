"""DBOS on SQLite: one executor runs the workflows, and clients send it the answers."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any
from uuid import uuid4

from dbos import DBOS, DBOSClient, SetWorkflowID

from resume_conformance import (
    Ability,
    Adapter,
    Asked,
    Damage,
    Failed,
    Finished,
    Outcome,
    Parked,
    Run,
)
from resume_conformance.adapters.dbos import releases, store
from resume_conformance.adapters.dbos.workflows import WAITS_FOR, Workflows

_ACTIVE = ("PENDING", "ENQUEUED")

# Where a question waits: the id of each workflow from the root down, and the step that it is at.
Address = list[tuple[str, int]]


class DBOSAdapter(Adapter):
    supports: Collection[Ability] = (
        "questions-in-one-step",
        "parallel",
        "parallel-questions",
        "dynamic-fan-out",
        "questions-at-once",
        "switch",
        "loop",
        "nested",
        "concurrent-replies",
        "concurrent-recovery",
        "write-faults",
        "named-start",
        "changing-question",
        "renamed-step",
    )
    lacks: Mapping[Ability, str] = {
        "typed-state": "state lives in the workflow function's variables, and no schema can be "
        "declared for what a step returns",
        "breakpoint": "a workflow pauses only where its code waits",
        "fork-with-answer": "fork_workflow takes no message: the answer is a separate send",
        "unaddressed-reply": "a message with no topic never reaches a recv that names one",
    }

    def __init__(self, keyed_replies: bool = True) -> None:
        self._keyed_replies = keyed_replies

    def open(self, run: Run) -> None:
        self._run, self._url = run, store.database_url(run)
        self._earlier_attempts: dict[str, int | None] = {}
        store.hook_writes(run)

    @cached_property
    def _client(self) -> DBOSClient:
        return releases.client(self._url)

    def start(self, run: Run) -> None:
        releases.register_queue(self._url)
        workflows = self._launch(run)
        with SetWorkflowID(run.id):
            workflows.enqueue(workflows.main, {})

    def recover(self, run: Run) -> None:
        if any(run.store.iterdir()):
            pending = self._client.list_workflows(
                status="PENDING", load_input=False, load_output=False
            )
            self._earlier_attempts = {w.workflow_id: w.recovery_attempts for w in pending}
        self._launch(run)

    def reply(self, run: Run, asked: Asked, answer: str) -> None:
        workflow_id, step = asked.address[-1]
        key = f"{asked.question}-at-step-{step}" if self._keyed_replies else None
        self._client.send(workflow_id, answer, asked.question, idempotency_key=key)

    def fork(self, run: Run, asked: Asked) -> None:
        """A question inside a child is forked there, and each parent then takes the new child."""
        self._launch(run)
        replaced: dict[str, str] = {}
        for workflow_id, step in reversed(asked.address):
            with SetWorkflowID(fork_id := f"{run.id}-fork-{uuid4()}"):
                children: dict[str, Any] = {"replacement_children": replaced} if replaced else {}
                DBOS.fork_workflow(workflow_id, step, **children)
            replaced = {workflow_id: fork_id}
        _newest_fork(run).write_text(fork_id)

    def watch(self, run: Run) -> Outcome | None:
        root = _newest_fork(run).read_text() if _newest_fork(run).exists() else run.id
        found = DBOS.get_workflow_status(root)
        # For a run that is gone, it is retrieve_workflow that refuses.
        if found is None or found.status == "SUCCESS":
            return Finished(DBOS.retrieve_workflow(root).get_result())
        if found.status not in _ACTIVE:
            return Failed(f"{found.status}: {found.error!r}")
        # One look takes several reads, between which the run may have moved.
        questions = self._open_questions(root, [])
        return (
            Parked(questions) if questions and questions == self._open_questions(root, []) else None
        )

    def damage_store(self, run: Run, damage: Damage) -> bool:
        return store.damage_newest_step(run, damage)

    def _launch(self, run: Run) -> Workflows:
        DBOS(
            config={
                "name": releases.APPLICATION,
                "system_database_url": self._url,
                # By default it is a hash, and an upgrade would leave parked runs to the old code.
                "application_version": "1",
                "notification_listener_polling_interval_sec": releases.POLL_SECONDS,
                "log_level": "WARNING",
            }
        )
        workflows = Workflows(run)
        DBOS.launch()
        return workflows

    def _open_questions(self, workflow_id: str, above: Address) -> list[Asked]:
        """The questions that hold a workflow up. There are none while any part of it is busy."""
        found = DBOS.get_workflow_status(workflow_id)
        if found is None or found.status != "PENDING":
            return []
        # On record it is parked even before this executor has recovered it.
        if self._earlier_attempts.get(workflow_id, -1) == found.recovery_attempts:
            return []
        recorded = releases.steps_of(workflow_id)
        steps = {step["function_id"]: step["function_name"] for step in recorded}
        step = max((n for n, name in steps.items() if name == "DBOS.setEvent"), default=0)
        waits_for = DBOS.get_all_events(workflow_id).get(WAITS_FOR, [])
        address = [*above, (workflow_id, step)]
        if isinstance(waits_for, dict):
            # A recv records its deadline when it begins to wait, and itself when it is answered.
            prompts = waits_for["prompts"]
            taken = sum(step + 1 + 2 * n in steps for n in range(len(prompts)))
            left = [Asked(prompt, address) for prompt in prompts[taken:]]
            if not left or step + 2 + 2 * taken not in steps:
                return []
            # An answer that came before its recv is about to be read, so the run is busy.
            return (
                [] if store.has_unread_message(self._run, workflow_id, left[0].question) else left
            )
        return self._children_questions(waits_for, address)

    def _children_questions(self, children: list[str], above: Address) -> list[Asked]:
        questions: list[Asked] = []
        for child in children:
            status = DBOS.retrieve_workflow(child).get_status().status
            # Children are awaited in order, so a failure waits behind an earlier one's question.
            if status == "SUCCESS" or (questions and status not in _ACTIVE):
                continue
            if not (more := self._open_questions(child, above)):
                return []
            questions += more
        return questions


def _newest_fork(run: Run) -> Path:
    """A fork has a new id, which its caller keeps."""
    return run.scratch / "fork"
