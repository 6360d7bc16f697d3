"""The workers of one run. It records what they do, and its hooks decide when each may go on."""

import asyncio
import shutil
import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from resume_conformance.adapters.api import Adapter
from resume_conformance.harness.mock.model import Conversation
from resume_conformance.harness.mock.service import Decision, Request, Service
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.launcher import Launcher
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.trials import script
from resume_conformance.harness.trials.handle import Place, WorkerHandle
from resume_conformance.harness.trials.hooks import Hooks
from resume_conformance.harness.trials.ledger import Ledger
from resume_conformance.harness.trials.result import as_event, most_telling
from resume_conformance.harness.worker import messages
from resume_conformance.harness.worker.messages import (
    Description,
    Message,
    Operation,
    OperationResult,
    RunInfo,
)
from resume_conformance.reports import history
from resume_conformance.scenarios.graph.agent import NEW_MESSAGE
from resume_conformance.scenarios.graph.body import Body
from resume_conformance.scenarios.graph.links import next_node
from resume_conformance.scenarios.graph.state import TOKEN
from resume_conformance.scenarios.graph.workflow import Workflow

# A process that enters one step this often is going round in circles.
MAX_ENTRIES = 200
_ENDED: dict[str, Decision] = {"outage": 503, "cut": "cut", "reset": "reset"}


@dataclass(frozen=True)
class RunSettings:
    """What a target's runs have in common. `before_upgrade` runs each one until it first stops."""

    launcher: Launcher
    before_upgrade: Launcher | None
    server: Mapping[str, Any]
    redact: Redactor
    adapter: Description
    deadline: float
    vary_hash_seeds: bool


class WorkerPool:
    """Use it with `async with`."""

    def __init__(
        self, settings: RunSettings, workflow: Workflow, folder: Path, ledger: Ledger
    ) -> None:
        self.settings, self.folder, self.ledger = settings, folder, ledger
        self.hooks = Hooks()
        self.service = Service(self)
        self.service.plays_model = bool(workflow.turns)
        self._workflow = workflow
        self.worker_env: dict[str, str] = {}
        self.has_new_message = False
        self._workers: dict[str, WorkerHandle] = {}
        self._names: Counter[str] = Counter()
        store, scratch = folder / "store", folder / "scratch"
        store.mkdir(parents=True)
        scratch.mkdir()
        server = dict(settings.server)
        self.run = RunInfo(
            str(uuid.uuid4()), str(store), str(scratch), server, workflow.to_data(), 0
        )

    async def __aenter__(self) -> "WorkerPool":
        self.run.port = await self.service.start()
        return self

    async def __aexit__(self, *error: object) -> None:
        for worker in self._workers.values():
            worker.stop()
        await self.service.close()

    def launch(self, spawn: history.Spawned, operation: Operation) -> WorkerHandle:
        """Start a worker, which is named after its role."""
        self._names[role := spawn.role] += 1
        name = spawn.process = role if self._names[role] == 1 else f"{role}-{self._names[role]}"
        launcher = (not self._workers and self.settings.before_upgrade) or self.settings.launcher
        worker = WorkerHandle(name, self.settings.deadline, launcher.startup_limit)
        self.ledger.add(spawn)
        run = replace(self.run, process=name, hold_writes=self.hooks.watches_writes)
        if self.hooks.isolates and role == "racer":
            # Like a container, it has the files that were there, and shares no lock on them.
            run.scratch = str(shutil.copytree(run.scratch, self.folder / name))
            run.isolated = True
        worker.child = launcher.launch(
            "operate",
            operation,
            run,
            lambda message: self._on_message(worker, message),
            lambda problem: self._on_end(worker, problem),
            env=self.worker_env,
        )
        self._workers[name] = worker
        return worker

    async def tamper(self, method: str, *arguments: str) -> Any:
        if method not in self.settings.adapter.operations:
            # By default the store is a folder, which takes no worker to erase or copy.
            run = SimpleNamespace(store=Path(self.run.store))
            return getattr(Adapter(), method)(run, *map(Path, arguments))
        return await self.settings.launcher.result_of(
            "tamper", Operation(method, arguments), self.run
        )

    async def outcome(self, worker: WorkerHandle) -> OperationResult:
        return await worker.outcome(self._on_hang)

    def kill(self, worker: WorkerHandle, event: history.Killed) -> None:
        worker.stop()
        self.ledger.add(event)
        worker.conclude(OperationResult("killed", worker.name))

    async def dismiss(self, worker: WorkerHandle, result: OperationResult) -> None:
        """End a worker that has reported. One that is parked is killed."""
        if worker.child.gone:
            return
        if result.status == "finished":
            self.settings.launcher.sample(worker.child)
        if result.status == "parked":
            kill = history.Killed(text="SIGKILL while parked", process=worker.name, cause="a pause")
            kill.settled = await worker.settled()
            worker.stop()
            self.ledger.add(kill)
        elif self.settings.adapter.closes:
            worker.child.answer(worker.resting)
            await worker.child.exit(self.settings.deadline)
        else:
            await worker.settled()
        worker.stop()

    async def on_request(self, request: Request) -> Decision:
        if request.conversation:
            return await self._play_turn(request, request.conversation)
        if not isinstance(request.document, dict) or "step" not in request.document:
            # A framework may ask the model's server for more, such as a list of models.
            return 404
        worker, place = self._caller(request)
        if worker.child.gone:
            return "drop"
        sent = {name: request.document[name] for name in ("token", "answers")}
        text = f"{place.step} requested with key {request.key}"
        self.ledger.add(history.Requested(**worker.at(place), text=text, key=request.key, **sent))
        await worker.hold(lambda: self.hooks.at_request(worker, place))
        return "drop" if worker.child.gone else "proceed"

    async def on_response(self, request: Request) -> Decision:
        if request.conversation:
            return "proceed"
        worker, place = self._caller(request)
        if request.applied:
            text = f"{place.step} applied"
            self.ledger.add(history.Applied(**worker.at(place), text=text, key=request.key))
        await worker.hold(lambda: self.hooks.at_response(worker, place))
        return "proceed"

    async def _play_turn(self, request: Request, conversation: Conversation) -> Decision:
        """A model's turn is a step: it is entered with the request, and returns with the reply."""
        worker = self._workers[request.path.split("/")[1]]
        if worker.child.gone:
            return "drop"
        if error := conversation.unpaired:
            text = "the model answers 400 to a tool call with no result, or the reverse"
            self.ledger.add(history.ModelRefused(text=text, process=worker.name, error=error))
            return 400
        if not (turn := script.next_turn(self._workflow, conversation)):
            request.reply = script.HANDED_OFF
            return "proceed"
        place, seen = Place(turn.name), script.results_in(self._workflow, conversation)
        missed = self.has_new_message and NEW_MESSAGE not in str(request.document)
        await asyncio.wait([entry := worker.attend(self._at_entry(worker, place, seen, missed))])
        if worker.child.gone:
            return "drop"
        order = entry.result()
        invalid = bool(order and order.invalid)
        reply, token = script.reply_for(self._workflow, turn, conversation, invalid)
        request.reply = replace(reply, at_limit=bool(order and order.ending == "limit"))
        if order:
            return 500 if order.fail else _ENDED.get(order.ending, "proceed")
        text = f"the model calls {', '.join(turn.calls)}" if turn.calls else "the model is done"
        self.ledger.add(history.Returned(**worker.at(place), text=text, update={TOKEN: token}))
        return "proceed"

    def _caller(self, request: Request) -> tuple[WorkerHandle, Place]:
        call = request.document
        return self._workers[call["process"]], Place(call["step"], call["round"])

    def _on_message(self, worker: WorkerHandle, message: Message) -> None:
        match message:
            case messages.Alive():
                worker.started = True
            case messages.AtBarrier():
                worker.attend(self.hooks.at_barrier(worker), message)
            case messages.Enter():
                body = Body.entered(self._workflow, message.step, message.state)
                place = worker.bodies[message.body] = Place(body.step.name, body.round)
                worker.attend(self._orders(worker, place, body), message)
            case messages.Leave():
                worker.attend(
                    self._at_return(worker, worker.bodies[message.body], message), message
                )
            case messages.Choose():
                worker.attend(self._route(worker, message), message)
            case messages.Abort():
                worker.bodies.pop(message.body, None)
            case messages.Write(stage="begin") if message.ticket:
                worker.attend(self._before_write(worker, message), message)
            case messages.Write(stage="begin"):
                worker.writes.add(message.write)
            case messages.Write():
                worker.writes.discard(message.write)
                if message.stage == "end":
                    self.ledger.add(history.Wrote(text=str(message.label), process=worker.name))
                if message.ticket:
                    worker.attend(self.hooks.after_write(worker), message)
            case messages.ThreadDone():
                worker.threads_done += 1
            case messages.Outcome():
                result = most_telling(reversed(message.results))
                error = self.settings.redact(result.error).replace(str(self.folder), "<run>")
                self._conclude(worker, replace(result, process=worker.name, error=error))
                worker.resting = message

    def _conclude(self, worker: WorkerHandle, result: OperationResult) -> None:
        self.ledger.add(as_event(history.Reported, result))
        worker.conclude(result)

    def _on_hang(self, worker: WorkerHandle, how: str) -> None:
        worker.stop()
        self._conclude(worker, OperationResult("hung", worker.name, error=how))

    def _on_end(self, worker: WorkerHandle, problem: Exception | None) -> None:
        worker.stop()
        if problem is None and worker.signalled:
            worker.conclude(OperationResult("killed", worker.name))
        elif problem or not worker.done or self.settings.adapter.executor:
            worker.conclude(problem or worker.child.unreported_end())

    async def _orders(self, worker: WorkerHandle, place: Place, body: Body) -> messages.Proceed:
        order = await self._at_entry(worker, place, body.state) or messages.Proceed()
        order.update = body.update(self.run.extra_field, order.invalid)
        order.call = body.call(worker.name)
        return order

    async def _route(self, worker: WorkerHandle, choice: messages.Choose) -> messages.Proceed:
        order = await self.hooks.at_router(worker, Place(choice.step)) or messages.Proceed()
        if choice.state is not None:
            order.next = next_node(Workflow.from_data(self.run.workflow), choice.step, choice.state)
        return order

    async def _at_entry(
        self, worker: WorkerHandle, place: Place, state: dict[str, Any], missed: bool = False
    ) -> messages.Proceed | None:
        async with worker.entry_lock:
            settled = not self.hooks.settles_entries or await worker.settled()
        if worker.child.gone:
            return None
        if not settled:
            raise TrialError(
                f"a worker did not settle on entering {place.step}: "
                "a thread never sleeps, or a store write never ends."
            )
        text = f"enters {place.step}"
        at = worker.at(place)
        self.ledger.add(history.Entered(**at, text=text, state=state, missed_message=missed))
        if self.ledger.entered[place.step, place.round] > MAX_ENTRIES:
            self._on_hang(worker, f"it entered {place.step} {MAX_ENTRIES} times")
            return None
        with worker.holding_body():
            return await self.hooks.at_entry(worker, place)

    async def _at_return(self, worker: WorkerHandle, place: Place, leave: messages.Leave) -> None:
        with worker.holding_body():
            await self.hooks.at_return(worker, place)
        # A body that was cancelled meanwhile never returns.
        if worker.bodies.pop(leave.body, None):
            text = f"{place.step} returns"
            self.ledger.add(history.Returned(**worker.at(place), text=text, update=leave.update))

    async def _before_write(
        self, worker: WorkerHandle, message: messages.Write
    ) -> messages.Proceed | None:
        if not (order := await self.hooks.before_write(worker)):
            worker.writes.add(message.write)
        return order
