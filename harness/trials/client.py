"""The operations on a run: start, recover, answer and fork, alone or in a race.

Where a reply is only a message, the same operations keep one executor up beside the clients.
"""

import asyncio
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

from resume_conformance.adapters.api import Asked
from resume_conformance.harness.trials.handle import WorkerHandle
from resume_conformance.harness.trials.hooks import HeldRace, Hooks, Race, until
from resume_conformance.harness.trials.pool import WorkerPool
from resume_conformance.harness.trials.result import most_telling
from resume_conformance.harness.worker.messages import Operation, OperationResult, Proceed
from resume_conformance.reports.history import Spawned
from resume_conformance.scenarios.graph.agent import NEW_MESSAGE
from resume_conformance.scenarios.graph.state import Prompt


@dataclass(frozen=True)
class Answer:
    """An answer to a question, as `OperationResult.questions` holds it."""

    asked: Asked
    text: str
    addressed: bool = True
    releases: bool = False

    @property
    def prompt(self) -> Prompt:
        return Prompt.parse(self.asked.prompt)

    @property
    def operation(self) -> Operation:
        if self.releases:
            return Operation("release", (self.asked,))
        if self.addressed:
            return Operation("reply", (self.asked, self.text))
        return Operation("reply_unaddressed", (self.text,))

    def spawn(self, role: str, text: str = "") -> Spawned:
        text = text or f"answers {self.prompt.question}: {self.text}"
        text = "releases the breakpoint" if self.releases else text
        return Spawned(role=role, text=text, prompt=self.asked.prompt, answer=self.text)


class RunClient:
    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool
        self._executor: WorkerHandle | None = None

    async def start(self) -> OperationResult:
        return await self._run_alone("start", "starts the run")

    async def recover(self) -> OperationResult:
        return await self._run_alone("recover", "recovers the run")

    async def send_message(self) -> OperationResult:
        self._pool.has_new_message = True
        spawn = Spawned(role="message", text="writes again")
        operation = Operation("send_message", [NEW_MESSAGE])
        return await self.finish([self._pool.launch(spawn, operation)])

    async def recover_and_wait(self) -> OperationResult:
        """Recover, and give an executor the time to act on messages that it already has."""
        if not self._pool.settings.adapter.executor:
            return await self.recover()
        result = await self._start_executor(
            Spawned(role="recover", text="recovers the run"), Operation("recover")
        )
        return await self._next_result(self._pool.settings.adapter.delivery_delay, result)

    async def fork(self, answer: Answer, with_answer: bool) -> OperationResult:
        text = f"forks from {answer.prompt.question}"
        spawn, operation = Spawned(role="fork", text=text), Operation("fork", (answer.asked,))
        if with_answer:
            spawn = answer.spawn("fork", text)
            operation = Operation("fork_with_answer", (answer.asked, answer.text))
        if self._pool.settings.adapter.executor:
            return await self._start_executor(spawn, operation)
        return await self.finish([self._pool.launch(spawn, operation)])

    async def reply(self, answer: Answer, role: str = "reply") -> OperationResult:
        await self._ready_executor()
        result = await self.finish([self._send(role, answer)])
        return await self._after_delivery(result, expected=role == "reply")

    async def race(self, answers: Sequence[Answer], race: Race) -> OperationResult:
        await self._ready_executor()
        with self.using(race):
            racers = [self._send("racer", a, barrier=True, threads=race.threads) for a in answers]
            referee = asyncio.ensure_future(race.referee(racers))
            try:
                result = await self.finish(racers)
                await referee
            finally:
                referee.cancel()
            return await self._after_delivery(result, expected=True)

    async def reply_twice(
        self, answer: Answer, gated: Collection[str]
    ) -> tuple[OperationResult, bool]:
        """Send a duplicate while the first answer's step is held. Also says if it ever was."""
        # An executor started under the usual hooks may wait at its writes, which nobody here frees.
        with self.using(Hooks()):
            await self._ready_executor()
        with self.using(race := HeldRace(gated, race=False)):
            first = self._send("reply", answer)
            runner = self._executor or first

            async def first_outcome() -> OperationResult:
                return await self._after_delivery(await self.finish([first]), expected=True)

            outcome = asyncio.ensure_future(first_outcome())
            try:
                await until(lambda: race.holds(runner) or outcome.done())
                if not race.holds(runner):
                    return await outcome, False
                late = self._send("duplicate", answer)
                results = await asyncio.gather(self.finish([late]), race.release_after(late))
                return most_telling([await outcome, results[0]]), True
            finally:
                outcome.cancel()

    async def finish(self, workers: Sequence[WorkerHandle]) -> OperationResult:
        """Wait for workers and end them. The one that got furthest speaks for the run."""

        results: list[OperationResult] = []

        async def finished(worker: WorkerHandle) -> None:
            results.append(result := await self._pool.outcome(worker))
            await self._pool.dismiss(worker, result)

        await asyncio.gather(*map(finished, workers))
        # A loser may have seen the question still open, so of equals the last to end is right.
        return most_telling(reversed(results))

    @contextmanager
    def using(self, hooks: Hooks) -> Iterator[None]:
        usual, self._pool.hooks = self._pool.hooks, hooks
        try:
            yield
        finally:
            self._pool.hooks = usual

    def _send(
        self, role: str, answer: Answer, barrier: bool = False, threads: int = 0
    ) -> WorkerHandle:
        operation = replace(answer.operation, barrier=barrier, threads=threads)
        return self._pool.launch(answer.spawn(role), operation)

    async def _run_alone(self, method: str, text: str) -> OperationResult:
        await self._retire_executor()
        return await self.finish(
            [self._pool.launch(Spawned(role=method, text=text), Operation(method))]
        )

    async def _start_executor(self, spawn: Spawned, operation: Operation) -> OperationResult:
        await self._retire_executor()
        self._executor = self._pool.launch(spawn, operation)
        self._executor_result = await self._pool.outcome(self._executor)
        return self._executor_result

    async def _ready_executor(self) -> None:
        if self._pool.settings.adapter.executor and (
            not self._executor or self._executor.child.gone
        ):
            await self._start_executor(
                Spawned(role="executor", text="waits for messages"), Operation("recover")
            )

    async def _retire_executor(self) -> None:
        if executor := self._executor:
            self._executor = None
            await self._pool.dismiss(executor, self._executor_result)

    async def _after_delivery(self, result: OperationResult, expected: bool) -> OperationResult:
        """A duplicate may lawfully change nothing, so its wait is a short one."""
        if not self._executor:
            return result
        if result.status != "delivered":
            await self._retire_executor()
            return result
        settings = self._pool.settings
        return await self._next_result(
            settings.deadline / 2 if expected else settings.adapter.delivery_delay, None
        )

    async def _next_result(self, patience: float, known: OperationResult | None) -> OperationResult:
        """What the executor says next. It is then ended, like any other worker."""
        executor = self._executor
        assert executor
        if executor.resting and (known is None or known.status == "parked"):
            executor.child.answer(executor.resting, Proceed(watch=patience))
            executor.expect_more()
        result = self._executor_result = await self._pool.outcome(executor)
        await self._retire_executor()
        return result
