"""Policies that decide when a worker that waits for the controller may go on."""

import asyncio
import random
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from resume_conformance.harness.trials.handle import BLOCKED_SECONDS, Place, WorkerHandle
from resume_conformance.harness.worker.messages import Proceed

# Threads that hold their process's own lock cannot be told apart, so only sleep shows that all
# of them have got as far as they can.
_THREADS_BLOCKED_SECONDS = 0.1


class Hooks:
    """Holds nothing. A step's entry waits only until the worker is settled."""

    watches_writes = False
    settles_entries = True
    isolates = False

    async def at_barrier(self, worker: WorkerHandle) -> None:
        pass

    async def at_entry(self, worker: WorkerHandle, place: Place) -> Proceed | None:
        """Returns orders for the step's body."""
        return None

    async def at_router(self, worker: WorkerHandle, place: Place) -> Proceed | None:
        return None

    async def at_request(self, worker: WorkerHandle, place: Place) -> None:
        pass

    async def at_response(self, worker: WorkerHandle, place: Place) -> None:
        pass

    async def at_return(self, worker: WorkerHandle, place: Place) -> None:
        pass

    async def before_write(self, worker: WorkerHandle) -> Proceed | None:
        return None

    async def after_write(self, worker: WorkerHandle) -> None:
        pass


async def until(condition: Callable[[], bool]) -> None:
    while not condition():
        await asyncio.sleep(0.002)


class Race(Hooks):
    """Racers leave a barrier together, give or take the jitter, and then run free."""

    settles_entries = False
    threads = 0

    def __init__(self, jitter_ms: int = 0) -> None:
        self._jitter = jitter_ms / 1000
        self._ready: set[WorkerHandle] = set()
        self._go = asyncio.Event()

    async def at_barrier(self, worker: WorkerHandle) -> None:
        self._ready.add(worker)
        await self._go.wait()
        await asyncio.sleep(random.uniform(0, self._jitter))

    async def referee(self, racers: Sequence[WorkerHandle]) -> None:
        await until(lambda: all(r in self._ready or r.done for r in racers))
        self._go.set()


class HeldRace(Race):
    """Makes replies overlap. Racers leave a barrier together. Each is held at its first store
    write, and again in a gated step, until all the others have got there, returned or blocked."""

    def __init__(
        self, gated: Collection[str], *, race: bool, threads: int = 0, isolates: bool = False
    ) -> None:
        super().__init__()
        self.watches_writes, self.isolates = race, isolates
        self.settles_entries = not threads
        self._gated, self.threads = gated, threads
        self._at_write: set[WorkerHandle] = set()
        self._in_step: Counter[WorkerHandle] = Counter()
        self._writes_go, self._steps_go = asyncio.Event(), asyncio.Event()

    async def before_write(self, worker: WorkerHandle) -> Proceed | None:
        if not self.threads:
            self._at_write.add(worker)
        await self._writes_go.wait()
        return None

    async def at_entry(self, worker: WorkerHandle, place: Place) -> Proceed | None:
        if place.step in self._gated:
            self._in_step[worker] += 1
            await self._steps_go.wait()
        return None

    def holds(self, worker: WorkerHandle) -> bool:
        return self._in_step[worker] > 0

    async def referee(self, racers: Sequence[WorkerHandle]) -> None:
        await super().referee(racers)
        await self._until_all(racers, self._at_write)
        self._writes_go.set()
        await self._until_all(racers, ())
        self._steps_go.set()

    async def release_after(self, latecomer: WorkerHandle) -> None:
        await self._until_all([latecomer], ())
        self._steps_go.set()

    async def _until_all(
        self, racers: Sequence[WorkerHandle], excused: Collection[WorkerHandle]
    ) -> None:
        # Those just released must first be seen to move, or their old silence would count.
        await asyncio.sleep(0.002)
        patience = _THREADS_BLOCKED_SECONDS if self.threads else BLOCKED_SECONDS

        def there(racer: WorkerHandle) -> bool:
            arrived = self._in_step[racer] + racer.threads_done >= max(self.threads, 1)
            return arrived or racer.done or racer in excused or racer.blocked(patience)

        await until(lambda: all(map(there, racers)))
