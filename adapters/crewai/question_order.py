"""Of the questions that parallel branches ask, CrewAI keeps the one that pauses first.

Chance would pick that one, and the others are lost either way. Here it is the one declared first.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from threading import Event
from typing import Any

from crewai.events.event_bus import crewai_event_bus
from crewai.events.types import flow_events


class QuestionOrder:
    def __init__(self, asking_methods: Iterable[str]) -> None:
        self._idle = {name: Event() for name in asking_methods}
        for idle in self._idle.values():
            idle.set()
        if len(self._idle) > 1:
            crewai_event_bus.on(flow_events.MethodExecutionPausedEvent)(self._ended)
            crewai_event_bus.on(flow_events.MethodExecutionFailedEvent)(self._ended)

    @contextmanager
    def turn(self, method: str) -> Iterator[None]:
        """Wraps a method's body. It is left once no earlier method is on its way to a pause."""
        self._idle[method].clear()
        yield
        for earlier in takewhile(method.__ne__, self._idle):
            self._idle[earlier].wait()

    def _ended(self, source: Any, event: Any) -> None:
        if idle := self._idle.get(event.method_name):
            idle.set()
