"""Whether a process's threads are asleep, read from /proc."""

import os
import platform
from contextlib import suppress
from pathlib import Path

from resume_conformance.harness.worker.process_tree import children_of

CAN_SEE_THREADS = Path("/proc/self/schedstat").exists()

# System calls that wait for ever when the argument at this index has this value.
_UNTIMED: dict[str, dict[int, tuple[int, int]]] = {
    "x86_64": {202: (3, 0), 232: (3, 0xFFFFFFFF), 281: (3, 0xFFFFFFFF)},
    "aarch64": {98: (3, 0), 22: (3, 0xFFFFFFFF)},
}
_READ = {"x86_64": 0, "aarch64": 63}
_RECEIVE = {"x86_64": 45, "aarch64": 207}


def _read(path: str) -> bytes:
    # This is the harness's hottest loop, and Python's file objects would triple its cost.
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, 512)
    finally:
        os.close(descriptor)


def sleeping_threads(pid: int, states: bytes = b"S") -> dict[str, bytes] | None:
    """Each thread's scheduler counters if all are asleep, else None. Two equal readings mean
    that no thread ran in between."""
    counters = {}
    tasks = f"/proc/{pid}/task"
    try:
        for thread in os.listdir(tasks):  # noqa: PTH208
            if _read(f"{tasks}/{thread}/stat").rpartition(b")")[2][1:2] not in states:
                return None
            counters[thread] = _read(f"{tasks}/{thread}/schedstat")
    except OSError:
        return None
    return counters


def is_dead(pid: int) -> bool:
    try:
        return _read(f"/proc/{pid}/stat").rpartition(b")")[2][1:2] == b"Z"
    except OSError:
        return CAN_SEE_THREADS


def time_spent(pid: int) -> int:
    """The nanoseconds for which its threads have run, or waited for a processor."""
    spent = 0
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
            spent += sum(map(int, _read(f"/proc/{pid}/task/{thread}/schedstat").split()[:2]))
    return spent


def has_no_work(pid: int) -> bool:
    """Whether it is dead, is the program `sleep`, or only waits for a pipe, as helpers do."""
    with suppress(OSError, ValueError):
        if _read(f"/proc/{pid}/comm") == b"sleep\n":
            return True
        number, descriptor, *_ = _read(f"/proc/{pid}/syscall").split()
        if int(number) == _READ.get(platform.machine()) and len(sleeping_threads(pid) or ()) == 1:
            return str(Path(f"/proc/{pid}/fd/{int(descriptor, 16)}").readlink()).startswith("pipe:")
    return is_dead(pid)


def asleep_for_good(pid: int) -> bool:
    """True if nothing could wake it: every thread waits without a timeout, on nothing outside."""
    machine = platform.machine()
    before = sleeping_threads(pid)
    if not before or machine not in _UNTIMED:
        return False
    try:
        receivers = 0
        for thread in before:
            number, *arguments = _read(f"/proc/{pid}/task/{thread}/syscall").split()
            if int(number) == _RECEIVE[machine]:
                receivers += 1
                continue
            index, untimed = _UNTIMED[machine][int(number)]
            if int(arguments[index], 16) & 0xFFFFFFFF != untimed:
                return False
        # One thread always listens to the controller.
        lonely = receivers == 1 and not _has_outside_ties(pid)
    except (OSError, KeyError, ValueError):
        return False
    return lonely and sleeping_threads(pid) == before


def _has_outside_ties(pid: int) -> bool:
    """A child process, or any descriptor that an event could arrive on from elsewhere."""
    sockets = eventloops = 0
    for descriptor in Path(f"/proc/{pid}/fd").iterdir():
        kind = str(descriptor.readlink())
        if int(descriptor.name) <= 2 or kind.startswith("/"):
            continue
        if kind.startswith("socket:"):
            sockets += 1
        elif kind == "anon_inode:[eventpoll]":
            eventloops += 1
        else:
            return True
    # Besides the channel, each asyncio loop has a pair of sockets with which it wakes itself.
    return sockets != 1 + 2 * eventloops or bool(children_of(pid))
