"""What is needed of a store. Each read is short, so that none holds up the store's writers."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.serde.base import SerializerProtocol

PAGE = 200
# A condition on a table of writes.
STOPPED = "channel IN ('__interrupt__', '__error__')"


class Head(NamedTuple):
    """A thread's newest checkpoint. It is `stopped` if a task has left a question or an error.

    `read` gives at least its format, its channels' versions, and the values that start nodes.
    """

    thread: str
    stopped: bool
    read: Callable[[SerializerProtocol], Mapping[str, Any]]


class Copy(NamedTuple):
    """One thread, as it was at one moment."""

    namespaces: Sequence[str]
    stopped: bool
    saver: Callable[[SerializerProtocol], BaseCheckpointSaver[Any]]


class Store(Protocol):
    description: str
    package: str

    def count(self) -> int: ...

    def heads(self, after: str | None) -> list[Head]:
        """Those of the next `PAGE` threads, in the order of their ids."""

    def copy_of(self, thread: str) -> AbstractContextManager[Copy]: ...
