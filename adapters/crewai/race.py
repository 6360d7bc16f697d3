"""Decides the race between CrewAI's checkpoint thread and the run, so that chance does not.

The thread serializes the record of events, and panics if the run adds to it meanwhile. Here the run
waits until the serializer is done, or until it is inside the record if it is to be overtaken. The
write that follows stays in the background.
"""

import threading
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from typing import Any

from crewai.events.base_events import BaseEvent
from crewai.events.event_bus import crewai_event_bus

from resume_conformance import AgentRun, Run


@dataclass
class _Checkpoint:
    loses: bool
    run_may_go_on: threading.Event = field(default_factory=threading.Event)


# CrewAI runs an event's handlers in a copy of the context that emitted it.
_CURRENT: ContextVar[_Checkpoint] = ContextVar("checkpoint")


class Race:
    """For the checkpoints that follow `event_types`. Build it after `watch_writes`."""

    def __init__(self, run: Run | AgentRun, provider: Any, *event_types: str) -> None:
        self._run, self._event_types = run, event_types
        self._turn, self._run_moved = threading.RLock(), threading.Event()
        self.run_overtakes = False
        bus, base = crewai_event_bus, BaseEvent
        self._emit, self._flush = bus.emit, bus.flush
        vars(bus).update(emit=self._emit_in_turn, flush=self._flush_all)
        provider.checkpoint = _preceded(provider.checkpoint, self._at_write)
        base.model_dump = _preceded(base.model_dump, self._in_record)  # type: ignore[method-assign]

    def _emit_in_turn(self, source: Any, event: BaseEvent) -> Any:
        if _awaited():
            return self._emit(source, event)  # From the handler itself.
        with self._turn:
            if event.type in self._event_types:
                return self._emit_and_wait(source, event)
            handled = self._emit(source, event)
            self._run_moved.set()
            return handled

    def _emit_and_wait(self, source: Any, event: BaseEvent) -> Any:
        _CURRENT.set(checkpoint := _Checkpoint(self.run_overtakes))
        try:
            if handled := self._emit(source, event):
                handled.add_done_callback(lambda _: checkpoint.run_may_go_on.set())
                checkpoint.run_may_go_on.wait()
        finally:
            checkpoint.run_may_go_on.set()
        return handled

    def _flush_all(self, *args: Any, **kwargs: Any) -> bool:
        """A run that waits for its handlers overtakes none."""
        self._run_moved.set()
        return self._flush(*args, **kwargs)

    def _in_record(self) -> None:
        if (checkpoint := _awaited()) and checkpoint.loses:
            self._run_moved.clear()
            checkpoint.run_may_go_on.set()
            # A store is slow from its first write on, and this is where that write begins.
            with self._run.writing("checkpoint"):
                pass
            self._run_moved.wait()

    def _at_write(self) -> None:
        if checkpoint := _awaited():
            checkpoint.run_may_go_on.set()


def _awaited() -> _Checkpoint | None:
    """This thread's checkpoint, if the run is waiting for it."""
    checkpoint = _CURRENT.get(None)
    return None if checkpoint is None or checkpoint.run_may_go_on.is_set() else checkpoint


def _preceded(method: Callable[..., Any], hook: Callable[[], None]) -> Any:
    @wraps(method)
    def call(*args: Any, **kwargs: Any) -> Any:
        hook()
        return method(*args, **kwargs)

    return call
