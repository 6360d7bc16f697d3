"""Ties between processes, so that none outlives the run. Linux has them; elsewhere they lapse."""

import ctypes
import os
import signal
import sys
from contextlib import suppress
from io import FileIO

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else lambda *_: 0


def die_with_parent(wanted: bool = True) -> None:
    _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL if wanted else 0, 0, 0, 0)


def adopt_orphans() -> None:
    """Descendants whose parents die become children of this process, even in other sessions."""
    _prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def children_of(pid: int) -> list[int]:
    return _children(set()).get(pid, [])


def family_of(pid: int, strangers: set[str] | None = None) -> list[int]:
    """The process and its descendants, each after its parent.

    `strangers` spares a look at every other process. It begins as `in_proc()` from before this one
    began, and gains their descendants."""
    strangers = set() if strangers is None else strangers
    children, family = _children(strangers), [pid]
    for member in family:
        family += children.pop(member, [])
    for parent, others in sorted(children.items()):
        if str(parent) in strangers:
            strangers.update(str(other) for other in others if other != pid)
    return family


def in_proc() -> set[str]:
    return set(os.listdir("/proc") if sys.platform == "linux" else ())  # noqa: PTH208


def _children(strangers: set[str]) -> dict[int, list[int]]:
    found: dict[int, list[int]] = {}
    present = in_proc()
    # The id of one that has ended may be given to one of ours.
    strangers &= present
    for name in filter(str.isdecimal, present - strangers):
        with suppress(OSError, IndexError), FileIO(f"/proc/{name}/stat") as stat:
            parent = int(stat.read(512).rpartition(b")")[2].split()[1])
            found.setdefault(parent, []).append(int(name))
    return found
