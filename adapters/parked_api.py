"""What a framework's package offers so that `resume-conformance parked` can read its stores."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol


@dataclass(frozen=True)
class Obstacle:
    """Why new code strands a thread or, with the code "unknown", why that cannot be judged.

    Threads with equal obstacles are reported together. `text` may hold names from the code and
    the types of exceptions, but no saved value and no exception's message.
    """

    code: Literal[
        "node-gone",
        "task-changed",
        "join-starved",
        "value-unreadable",
        "value-changed",
        "state-invalid",
        "tool-gone",
        "tool-changed",
        "approval-changed",
        "store-unreadable",
        "unknown",
    ]
    text: str


class ParkedRuns(Protocol):
    """The threads of one store, which it never writes to. `Target.parked` names the class.

    It is made with the text of --store, and must connect then: the guard refuses every later
    connection. An `AdapterMistake` is shown to the user as it is.
    """

    description: str
    """The store, without a password."""
    packages: Sequence[str]
    """The distributions whose versions are reported, the main one first."""
    checked: Sequence[str]
    not_checked: Sequence[str]

    def load(self, find: Callable[[], object]) -> None:
        """`find` imports the user's code, and returns what --graph names."""

    def count(self) -> int:
        """How many threads the store holds."""

    def scan(self) -> Iterator[tuple[str, bool]]:
        """Each thread's id, and whether it may be unfinished. It ends before `judge` is called."""

    def judge(self, thread: str) -> Sequence[Obstacle] | None:
        """Empty if the new code resumes the thread, and None if the thread has finished."""
