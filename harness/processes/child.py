"""The controller's handle on one worker process: messages both ways, and its end."""

import asyncio
import os
import signal as signals
import socket
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from resume_conformance.harness.processes.errors import OutputFlood, TrialError, raised_for
from resume_conformance.harness.processes.idle import CAN_SEE_THREADS, is_dead, sleeping_threads
from resume_conformance.harness.processes.output import FLOOD_MESSAGE, Echo, Output
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.worker.messages import (
    Job,
    Message,
    Problem,
    Proceed,
    decode,
    encode,
)
from resume_conformance.harness.worker.process_tree import family_of, in_proc

_BETWEEN_POLLS = 0.001
# Longer for a user's program, since nothing tells of a write that waits on another process.
_BETWEEN_POLLS_OF_TREE = 0.005
# Without /proc, a worker counts as asleep once it has been silent for this long.
QUIET_PERIOD = 0.1


class Child:
    """`on_message` gets what it sends. `on_end` is called once if it ends other than by `stop`,
    with the problem, or with None if it just exited. With `tree`, its descendants are
    settled and killed with it, even those that have left its process group."""

    def __init__(
        self,
        template: Template,
        job: Job,
        on_message: Callable[[Message], None],
        on_end: Callable[[Exception | None], None],
        *,
        echo: Echo | None = None,
        fresh: bool = False,
        tree: bool = False,
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.status: int | None = None
        self.last_contact = time.monotonic()
        self._template, self._on_message, self._on_end = template, on_message, on_end
        self._unread = b""
        self.descriptors: list[int] = []
        self._strangers = in_proc() if tree else None
        self._when_settled: dict[str, bytes] = {}
        self._loop = asyncio.get_running_loop()
        self._gone: asyncio.Future[None] = self._loop.create_future()
        self.output = Output(echo, lambda: self._end(OutputFlood(f"a worker {FLOOD_MESSAGE}.")))
        self._socket, theirs = socket.socketpair()
        try:
            self.pid = template.fork(theirs.fileno(), self.output.write_end, fresh, env or {})
        except BaseException:
            self._socket.close()
            self.output.close()
            raise
        finally:
            theirs.close()
            os.close(self.output.write_end)
        self._loop.add_reader(self._socket, self._receive)
        self.send(job)

    @property
    def gone(self) -> bool:
        return self._gone.done()

    @property
    def silence(self) -> float:
        return time.monotonic() - self.last_contact

    def members(self) -> list[int]:
        return [self.pid] if self._strangers is None else family_of(self.pid, self._strangers)

    def answer(self, message: Message | None, order: Proceed | None = None) -> None:
        """Let the worker go on, if it waits on this message."""
        if message and message.ticket:
            order = order or Proceed()
            order.ticket = message.ticket
            self.send(order)

    def signal(self, number: int) -> None:
        if not self.gone:
            os.kill(self.pid, number)

    def stop(self) -> None:
        """SIGKILL it and its process group, and wait until it is dead."""
        if not self.gone:
            self._gone.set_result(None)
            self._loop.remove_reader(self._socket)
            descendants = self.members()[1:]
            # Parents first, so that none sees its child die and acts on that.
            for pid in [-self.pid, *descendants] if descendants else ():
                with suppress(OSError):
                    os.kill(pid, signals.SIGKILL)
            self.status = self._template.reap(self.pid)
            # The template has adopted them. Until they are reaped, a lock or a pid file of
            # theirs would look held to the recovery.
            for pid in descendants:
                self._template.reap(pid)
            self._socket.close()
            self.output.close()

    async def exit(self, limit: float) -> None:
        """Wait for it to end by itself."""
        await asyncio.wait([self._gone], timeout=limit)

    def has_unread(self) -> bool:
        try:
            self._socket.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except OSError:
            return False
        return True

    def asleep(self) -> bool:
        return not CAN_SEE_THREADS or self.sleeping() is not None

    def sleeping(self) -> dict[str, bytes] | None:
        """Each thread's scheduler counters if all are asleep, else None."""
        counters: dict[str, bytes] = {}
        for pid in self.members():
            if (threads := sleeping_threads(pid)) is None and (pid == self.pid or not is_dead(pid)):
                return None
            counters |= threads or {}
        return counters

    async def settle(self, idle: Callable[[], bool], limit: float) -> bool:
        """Wait until `idle()` holds and no thread has run between two polls."""
        began = time.monotonic()
        while not self.gone and (waited := time.monotonic() - began) < limit:
            contact = self.last_contact
            if not CAN_SEE_THREADS:
                await asyncio.sleep(QUIET_PERIOD / 10)
                if idle() and self.silence > QUIET_PERIOD:
                    return True
            elif before := idle() and self.sleeping():
                # If no thread has run since it last settled, the time between has passed already.
                if self._strangers is not None:
                    await asyncio.sleep(_BETWEEN_POLLS_OF_TREE)
                elif before != self._when_settled:
                    await _nap(_BETWEEN_POLLS)
                unmoved = self.sleeping() == before and not self.has_unread()
                if unmoved and idle() and contact == self.last_contact:
                    self._when_settled = before
                    return True
            elif waited < 0.005:
                await _nap(0.0002)
            else:
                # On a busy machine, polls would take the processor from the worker they wait for.
                await asyncio.sleep(min(waited / 10, 0.01))
        return False

    def send(self, message: Message) -> None:
        self.last_contact = time.monotonic()
        # A dead worker shows as the end of its stream, which is handled there.
        with suppress(OSError):
            self._socket.sendall(encode(message))

    def _receive(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self._socket, 1 << 18, 1)
            self.descriptors += descriptors
        except OSError:
            data = b""
        self.last_contact = time.monotonic()
        *lines, self._unread = (self._unread + data).split(b"\n")
        try:
            for message in map(decode, lines):
                if isinstance(message, Problem):
                    raise raised_for(message, "the adapter failed")
                if not self.gone:
                    self._on_message(message)
        except Exception as problem:
            self._end(problem)
        if not data:
            self._end(None)

    def _end(self, problem: Exception | None) -> None:
        if not self.gone:
            self.stop()
            self._on_end(problem)

    def unreported_end(self) -> TrialError:
        if self.status is None:
            return TrialError("the template process died during the trial.")
        how = f"signal {-self.status}" if self.status < 0 else f"exit status {self.status}"
        return TrialError(f"a worker ended without a report ({how}).{self.output.last_words}")


async def _nap(seconds: float) -> None:
    """The event loop rounds its timers up by as much as 1 ms. This does not, and it still lets
    the loop read what has arrived."""
    time.sleep(seconds)
    await asyncio.sleep(0)
    await asyncio.sleep(0)
