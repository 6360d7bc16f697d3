"""Has the kernel stop this process and its children at chosen system calls, until the controller
lets each go on. It works on a program in any language, through seccomp's user notification."""

import ctypes
import os
import platform
import struct
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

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
    "seccomp": (317, 277),
}
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_COLUMN, _ARCHITECTURE = _MACHINES.get(platform.machine(), (0, 0))
NAMES = {numbers[_COLUMN]: name for name, numbers in _NUMBERS.items()}
CONNECTING = ("connect", "sendto")
WRITING = tuple(name for name in _NUMBERS if name not in (*CONNECTING, "seccomp"))

_LOAD, _IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_PR_SET_NO_NEW_PRIVS, _SET_FILTER, _NEW_LISTENER = 38, 1, 8


def kernel_can_stop() -> bool:
    with suppress(OSError):
        actions = Path("/proc/sys/kernel/seccomp/actions_avail").read_text()
        return bool(_ARCHITECTURE) and "user_notif" in actions
    return False


def stop_at(names: Iterable[str]) -> int:
    """It holds for the calling thread, and all that it starts. Returns the controller's end."""
    steps = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, _ARCHITECTURE), (_RETURN, 0, 0, _ALLOW)]
    steps.append((_LOAD, 0, 0, 0))
    for name in names:
        if (number := _NUMBERS[name][_COLUMN]) is None:
            continue
        if name == "sendto":
            # Only with an address, whose length is its last argument. Without, it is a plain send.
            steps += [(_IF_EQUAL, 0, 4, number), (_LOAD, 0, 0, 56), (_IF_EQUAL, 0, 1, 0)]
            steps += [(_RETURN, 0, 0, _ALLOW), (_RETURN, 0, 0, _NOTIFY)]
        else:
            steps += [(_IF_EQUAL, 0, 1, number), (_RETURN, 0, 0, _NOTIFY)]
    steps.append((_RETURN, 0, 0, _ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    words = map(ctypes.c_long, (_NUMBERS["seccomp"][_COLUMN] or 0, _SET_FILTER, _NEW_LISTENER))
    if (listener := int(libc.syscall(*words, program))) < 0:
        raise OSError(f"the kernel refused a seccomp filter: {os.strerror(ctypes.get_errno())}")
    return listener
