"""One worker that acts on a run: what it is in the middle of, and how it comes out."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from resume_conformance.harness.processes.child import Child
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.idle import asleep_for_good
from resume_conformance.harness.worker.messages import Message, OperationResult, Proceed

BLOCKED_SECONDS = 0.5
_WATCH_SECONDS = 0.1


class Place(NamedTuple):
    step: str
    round: int = 0


class WorkerHandle:
    child: Child

    def __init__(self, name: str, deadline: float, startup_limit: float) -> None:
        self.name = name
        # Step bodies that have arrived and not left, and store writes in flight, by their ids.
        self.bodies: dict[str, Place] = {}
        self.writes: set[str] = set()
        self.held_bodies = 0
        self.threads_done = 0
        self.started = False
        self.signalled = False
        self.resting: Message | None = None
        # Parallel entries are let in first come, first served, or their order would be luck.
        self.entry_lock = asyncio.Lock()
        self._deadline, self._startup_limit = deadline, startup_limit
        self._tasks: set[asyncio.Future[Any]] = set()
        self._outcome: asyncio.Future[OperationResult] = asyncio.get_running_loop().create_future()

    @property
    def done(self) -> bool:
        return self._outcome.done()

    def blocked(self, seconds: float = BLOCKED_SECONDS) -> bool:
        child = self.child
        return (
            self.started and child.silence > seconds and child.asleep() and not child.has_unread()
        )

    def at(self, place: Place) -> dict[str, Any]:
        """The fields that say where an event happened."""
        return {"process": self.name, "step": place.step, "round": place.round}

    def attend(
        self, work: Coroutine[Any, Any, Proceed | None], waiting: Message | None = None
    ) -> asyncio.Future[Any]:
        """Do the work, then let the `waiting` sender go on. It is dropped if the worker dies."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(lambda _: self._attended(task, waiting))
        return task

    async def hold(self, work: Callable[[], Awaitable[None]]) -> None:
        """Keep one of its requests waiting until the work is done, or the worker is dead."""

        async def held() -> None:
            with self.holding_body():
                await work()

        await asyncio.wait([self.attend(held())])

    @contextmanager
    def holding_body(self) -> Iterator[None]:
        self.held_bodies += 1
        try:
            yield
        finally:
            self.held_bodies -= 1

    async def settled(self) -> bool:
        """Wait until its background writes are over."""
        return await self.child.settle(lambda: not self.writes, self._deadline)

    async def quiet(self) -> bool:
        """Wait until it is settled, and every parallel step has got as far as it can."""
        return await self.child.settle(self._only_held_bodies, self._deadline)

    def conclude(self, result: OperationResult | BaseException) -> None:
        # What cuts an executor down after it has come to rest is its next outcome.
        if self._outcome.done():
            if not self.resting:
                return
            self.expect_more()
        if isinstance(result, OperationResult):
            self._outcome.set_result(result)
        else:
            self._outcome.set_exception(result)
            # It is read from here if the trial goes on, and must not be logged if it does not.
            self._outcome.exception()

    def expect_more(self) -> None:
        self.resting = None
        self._outcome = asyncio.get_running_loop().create_future()

    async def outcome(self, on_hang: Callable[["WorkerHandle", str], None]) -> OperationResult:
        while not self.done:
            await asyncio.wait([self._outcome], timeout=_WATCH_SECONDS)
            if not (self.done or self._tasks or self.child.gone) and (how := self._hang()):
                on_hang(self, how)
        return self._outcome.result()

    def stop(self) -> None:
        self.child.stop()
        for task in self._tasks - {asyncio.current_task()}:
            task.cancel()

    def _only_held_bodies(self) -> bool:
        return not self.writes and len(self.bodies) <= self.held_bodies

    def _hang(self) -> str:
        silence = self.child.silence
        if not self.started:
            if silence > self._startup_limit:
                raise TrialError(f"a worker did not start within {self._startup_limit:g} s.")
            return ""
        if silence > self._deadline:
            how = f"nothing happened for {self._deadline:g} s"
        elif silence > 2 * _WATCH_SECONDS and asleep_for_good(self.child.pid):
            how = "every thread waits, with nothing to wake it"
        else:
            return ""
        # It may be waiting for the answer to a message that has not been read yet.
        return "" if self.child.has_unread() else how

    def _attended(self, task: asyncio.Future[Any], waiting: Message | None) -> None:
        self._tasks.discard(task)
        if task.cancelled():
            return
        if problem := task.exception():
            self.conclude(problem)
            self.stop()
        else:
            self.child.answer(waiting, task.result())
