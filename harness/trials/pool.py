"""One run's folder, service and workers. It records what they do, and lets its holds decide
when each may go on."""

import asyncio
import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from resume_conformance.harness.mock.server import Service
from resume_conformance.harness.processes.child import Message
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.launcher import Launcher
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.trials.handle import WorkerHandle
from resume_conformance.harness.trials.hooks import Hooks
from resume_conformance.harness.trials.result import OperationResult, most_telling
from resume_conformance.scenarios.graph.workflow import Workflow

# A process that enters one step this often is going round in circles.
MAX_ENTRIES = 200


@dataclass(frozen=True)
class RunSettings:
    """What a target's runs have in common. `before_upgrade` runs each one until it first stops."""

    launcher: Launcher
    before_upgrade: Launcher | None
    service: Service
    server: Mapping[str, Any]
    redact: Redactor
    executor: bool
    closes: bool
    deadline: float
    delivery_delay: float
    vary_hash_seeds: bool


class WorkerPool:
    def __init__(
        self, settings: RunSettings, workflow: Workflow, folder: Path, recorder: Recorder
    ) -> None:
        self.settings, self.folder, self.record = settings, folder, recorder.add
        self.hooks = Hooks()
        self.applied: set[str] = set()
        self.entered: Counter[tuple[str, int]] = Counter()
        self.returned: set[tuple[str, int]] = set()
        self.values_seen: set[str] = set()
        self.extra_field = False
        self.worker_env: dict[str, str] = {}
        self._workers: dict[str, WorkerHandle] = {}
        self._names: Counter[str] = Counter()
        self._run = {
            "id": str(uuid.uuid4()),
            "store": str(folder / "store"),
            "scratch": str(folder / "scratch"),
            "server": dict(settings.server),
            "workflow": workflow.to_data(),
            "port": settings.service.port,
        }
        (folder / "store").mkdir(parents=True)
        (folder / "scratch").mkdir()
        settings.service.runs[str(self._run["id"])] = self._on_call

    def close(self) -> None:
        del self.settings.service.runs[str(self._run["id"])]
        for worker in self._workers.values():
            worker.stop()

    def launch(self, role: str, text: str, job: Message, /, **detail: Any) -> WorkerHandle:
        """Start a worker, which is named after its role."""
        self._names[role] += 1
        name = role if self._names[role] == 1 else f"{role}-{self._names[role]}"
        launcher = (not self._workers and self.settings.before_upgrade) or self.settings.launcher
        worker = self._workers[name] = WorkerHandle(
            name, self.settings.deadline, launcher.startup_limit
        )
        self.record("spawn", text, name, role=role, **detail)
        try:
            worker.child = launcher.launch(
                "operate",
                job | self._job(name),
                lambda message: self._on_message(worker, message),
                lambda problem: self._on_end(worker, problem),
                name=name,
                env=self.worker_env,
            )
        except BaseException:
            del self._workers[name]
            raise
        return worker

    async def tamper(self, method: str, **arguments: Any) -> Any:
        job = self._job("") | {"method": method, **arguments}
        return await self.settings.launcher.result_of("tamper", job)

    async def outcome(self, worker: WorkerHandle) -> OperationResult:
        return await worker.outcome(self._on_hang)

    def kill(
        self, worker: WorkerHandle, text: str, place: Message | None = None, /, **detail: Any
    ) -> None:
        step, round_ = (place["step"], place["round"]) if place else ("", 0)
        worker.stop()
        self.record("kill", f"SIGKILL {text}", worker.name, step, round_, **detail)
        worker.conclude(OperationResult("killed", worker.name))

    async def dismiss(self, worker: WorkerHandle, result: OperationResult) -> None:
        """End a worker that has had its say. One that is parked is killed."""
        if worker.child.gone:
            return
        if result.status == "parked":
            settled = await worker.settled()
            worker.stop()
            self.record(
                "kill", "SIGKILL while parked", worker.name, settled=settled, cause="a pause"
            )
        elif self.settings.closes:
            worker.child.answer(worker.resting)
            await worker.child.exit(self.settings.deadline)
        else:
            await worker.settled()
        worker.stop()

    def _job(self, process: str) -> Message:
        extras = {"process": process, "extra": self.extra_field}
        run = self._run | extras | {"hold_writes": self.hooks.watches_writes}
        return {"run": run, "folder": self._run["scratch"]}

    def _on_message(self, worker: WorkerHandle, message: Message) -> None:
        match message["type"]:
            case "alive":
                worker.started = True
            case "ready":
                worker.attend(self._at_barrier(worker, message))
            case "enter":
                worker.bodies.add(message["body"])
                worker.attend(self._at_entry(worker, message))
            case "leave":
                worker.attend(self._at_return(worker, message))
            case "abort":
                worker.bodies.discard(message["body"])
            case "write-begin" if "id" in message:
                worker.attend(self._before_write(worker, message))
            case "write-begin":
                worker.writes.add(message["write"])
            case "write-abort":
                worker.writes.discard(message["write"])
            case "write-end":
                worker.writes.discard(message["write"])
                self.record("write", str(message["label"]), worker.name)
                if "id" in message:
                    worker.attend(self._after_write(worker, message))
            case "thread-done":
                worker.threads_done += 1
            case "outcome":
                reports = message.get("reports") or [message]
                self._conclude(worker, most_telling(self._result(worker, r) for r in reports[::-1]))
                worker.resting = message

    def _result(self, worker: WorkerHandle, data: Message) -> OperationResult:
        error = self.settings.redact(data.get("error", "")).replace(str(self.folder), "<run>")
        questions = data.get("questions", [])
        return OperationResult(data["status"], worker.name, data.get("state"), questions, error)

    def _conclude(self, worker: WorkerHandle, result: OperationResult) -> None:
        self.record("outcome", result.text, worker.name, **result.detail())
        worker.conclude(result)

    def _on_hang(self, worker: WorkerHandle, how: str) -> None:
        worker.stop()
        self._conclude(worker, OperationResult("hung", worker.name, error=how))

    def _on_end(self, worker: WorkerHandle, problem: Exception | None) -> None:
        worker.stop()
        if problem is None and worker.signalled:
            worker.conclude(OperationResult("killed", worker.name))
        elif problem or not worker.done or self.settings.executor:
            worker.conclude(problem or worker.child.unreported_end())

    async def _at_barrier(self, worker: WorkerHandle, message: Message) -> None:
        await self.hooks.at_barrier(worker)
        worker.child.answer(message)

    async def _at_entry(self, worker: WorkerHandle, place: Message) -> None:
        async with worker.doorway:
            settled = not self.hooks.settles_entries or await worker.settled()
        if worker.child.gone:
            return
        if not settled:
            raise TrialError(
                f"a worker did not settle on entering {place['step']}: "
                "a thread never sleeps, or a store write never ends."
            )
        step, round_, state = place["step"], place["round"], place["state"]
        self.record("enter", f"enters {step}", worker.name, step, round_, state=state)
        self.entered[step, round_] += 1
        self.values_seen.update(value for value in state.values() if isinstance(value, str))
        if self.entered[step, round_] > MAX_ENTRIES:
            self._on_hang(worker, f"it entered {step} {MAX_ENTRIES} times")
            return
        with worker.holding_body():
            orders = await self.hooks.at_entry(worker, place)
        worker.child.answer(place, **orders)

    async def _at_return(self, worker: WorkerHandle, place: Message) -> None:
        with worker.holding_body():
            await self.hooks.at_return(worker, place)
        step, round_ = place["step"], place["round"]
        # A body that was cancelled meanwhile never returns.
        if place["body"] in worker.bodies:
            worker.bodies.remove(place["body"])
            self.returned.add((step, round_))
            self.record(
                "return", f"{step} returns", worker.name, step, round_, update=place["update"]
            )
        worker.child.answer(place)

    async def _before_write(self, worker: WorkerHandle, message: Message) -> None:
        orders = await self.hooks.before_write(worker)
        if not orders:
            worker.writes.add(message["write"])
        worker.child.answer(message, **orders)

    async def _after_write(self, worker: WorkerHandle, message: Message) -> None:
        await self.hooks.after_write(worker)
        worker.child.answer(message)

    async def _on_call(self, key: str, call: Message) -> None:
        worker = self._workers[call["process"]]
        if not worker.child.gone:
            await asyncio.wait([worker.attend(self._serve(worker, key, call))])

    async def _serve(self, worker: WorkerHandle, key: str, call: Message) -> None:
        step, round_, token, answers = call["step"], call["round"], call["token"], call["answers"]
        where = (worker.name, step, round_)
        text = f"{step} requested with key {key}"
        self.record("request", text, *where, key=key, token=token, answers=answers)
        with worker.holding_body():
            await self.hooks.at_request(worker, call)
            if worker.child.gone:
                return
            if key not in self.applied:
                self.applied.add(key)
                self.record("effect", f"{step} applied", *where, key=key)
            await self.hooks.at_response(worker, call)
