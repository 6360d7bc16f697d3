"""Has the kernel stop this process and its children at chosen system calls, until the controller
lets each go on. It works on a program in any language, through seccomp's user notification."""

import ctypes
import errno
import os
import struct
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from threading import Thread

# Each system call's number on x86_64 and on aarch64, where the older ones do not exist.
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "write": (1, 64),
    "pwrite64": (18, 68),
    "writev": (20, 66),
    "pwritev": (296, 70),
    "pwritev2": (328, 287),
    "sendfile": (40, 71),
    "copy_file_range": (326, 285),
    "ftruncate": (77, 46),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "link": (86, None),
    "linkat": (265, 37),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "exit_group": (231, 94),
    "connect": (42, 203),
    "sendto": (44, 206),
    "sendmsg": (46, 211),
    "sendmmsg": (307, 269),
    "open": (2, None),
    "openat": (257, 56),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "fcntl": (72, 25),
    "uname": (63, 160),
}
# These stop only if the argument at this index has one of these bits: an address, a flag to
# write or create, a command that may be a lock.
_ONLY_WITH = {"sendto": (5, 0xFFFFFFFF), "open": (1, 0x43), "openat": (2, 0x43), "fcntl": (1, 4)}
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_COLUMN, _ARCHITECTURE = _MACHINES.get(os.uname().machine, (0, 0))
NAMES = {numbers[_COLUMN]: name for name, numbers in _NUMBERS.items()}
CONNECTING = ("connect", "sendto", "sendmsg", "sendmmsg")
CREATING = ("open", "openat", "mkdir", "mkdirat")
WRITING = tuple(n for n in _NUMBERS if n not in (*CONNECTING, *CREATING, "fcntl", "uname"))

_SECCOMP, _IO_URING_SETUP = (317, 277)[_COLUMN], 425
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_ALLOW, _NOTIFY, _FAIL = 0x7FFF0000, 0x7FC00000, 0x50000
_PR_SET_NO_NEW_PRIVS, _SET_FILTER, _NEW_LISTENER = 38, 1, 8
# From Linux 5.19: no signal but SIGKILL ends a call that the controller has taken up.
_WAIT_KILLABLE = 32


@cache
def kernel_can_stop() -> bool:
    """A filter belongs to its thread, so one that is thrown away can try."""
    if sys.platform != "linux" or not _ARCHITECTURE:
        return False
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(lambda: os.close(_filter(()))).exception() is None


def stop_at(names: Iterable[str], hand_over: Callable[[int], None]) -> None:
    """It holds for the calling thread, and all that it starts. `hand_over` sends the controller
    its end, from an older thread, since that sending would itself be stopped."""
    listener: Future[int] = Future()
    sender = Thread(target=lambda: hand_over(listener.result()), daemon=True)
    sender.start()
    listener.set_result(_filter(names))
    sender.join()


def _filter(names: Iterable[str]) -> int:
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _ARCHITECTURE), (_RETURN, 0, 0, _ALLOW)]
    # Through io_uring a program could connect and write unseen. Those that try it can do without.
    steps += [(_LOAD, 0, 0, 0), (_IF_EQUAL, 0, 1, _IO_URING_SETUP)]
    steps.append((_RETURN, 0, 0, _FAIL | errno.ENOSYS))
    for name in names:
        if (number := _NUMBERS[name][_COLUMN]) is None:
            continue
        if name in _ONLY_WITH:
            index, bits = _ONLY_WITH[name]
            steps += [(_IF_EQUAL, 0, 4, number), (_LOAD, 0, 0, 16 + 8 * index)]
            steps += [(_IF_ANY_BIT, 0, 1, bits), (_RETURN, 0, 0, _NOTIFY), (_RETURN, 0, 0, _ALLOW)]
        else:
            steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _NOTIFY)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    for flags in (_NEW_LISTENER | _WAIT_KILLABLE, _NEW_LISTENER):
        words = map(ctypes.c_long, (_SECCOMP, _SET_FILTER, flags))
        if (listener := int(libc.syscall(*words, program))) >= 0:
            return listener
    raise OSError(f"the kernel refused a seccomp filter: {os.strerror(ctypes.get_errno())}")
