"""Keeps a function under `crash_sweep` from reaching anything but what the test declared.

An audit hook refuses and reports what goes through Python's sockets. Native code and child
processes go round it, so where Linux has Landlock, the kernel also refuses every other TCP port.
"""

import ctypes
import os
import socket
import struct
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import Blocked
from resume_conformance.harness.worker.program import call_sites

_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_LOOKS_UP = ("socket.getaddrinfo", "socket.gethostbyname")
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_CONNECT_TCP, _RULE_NET_PORT, _PR_SET_NO_NEW_PRIVS = 2, 2, 38


def install(channel: Channel, port: int, allow: Sequence[tuple[str, int]], state_dir: Path) -> None:
    """`allow` has [host, port] pairs, and [path, 0] for a Unix socket."""
    allowed = {("127.0.0.1", port), *((host, number) for host, number in allow)}
    for host, number in allow:
        with suppress(OSError, UnicodeError):
            found = socket.getaddrinfo(host, number) if number else []
            allowed.update((str(address[0]), number) for *_, address in found)
    # These names are answered without asking anyone.
    names = {host for host, _ in allowed} | {"", "localhost", "0.0.0.0", "::1"}
    names.add(socket.gethostname().lower())

    def refuse(address: str) -> None:
        channel.tell(Blocked(address, call_sites.here()))
        raise PermissionError(f"crash_sweep blocked a connection to {address}")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _LOOKS_UP:
            host = os.fsdecode(arguments[0] or "").lower()
            if host not in names:
                refuse(":".join([host, *map(str, arguments[1:2])]))
        elif event in _SENDS and (address := arguments[1]) is not None:
            if isinstance(address, tuple):
                if (str(address[0]).lower(), address[1]) not in allowed:
                    refuse(f"{address[0]}:{address[1]}")
                return
            path = os.fsdecode(address)
            if (path, 0) not in allowed and not Path(path).is_relative_to(state_dir):
                refuse(path)

    _restrict_tcp({number for _, number in allowed if number})
    sys.addaudithook(audit)


def kernel_can_guard() -> bool:
    """Landlock has known of TCP since its fourth version."""
    return sys.platform == "linux" and _syscall(_CREATE_RULESET, None, 0, 1) >= 4


def _restrict_tcp(ports: Iterable[int]) -> None:
    if not kernel_can_guard():
        return
    ruleset = _syscall(_CREATE_RULESET, struct.pack("QQ", 0, _CONNECT_TCP), 16, 0)
    for port in ports:
        _syscall(_ADD_RULE, ruleset, _RULE_NET_PORT, struct.pack("QQ", _CONNECT_TCP, port), 0)
    ctypes.CDLL(None).prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    if _syscall(_RESTRICT_SELF, ruleset, 0) != 0:
        raise OSError("the kernel refused to restrict this process's connections")
    os.close(ruleset)


def _syscall(*arguments: int | bytes | None) -> int:
    words = (ctypes.c_long(a) if isinstance(a, int) else a for a in arguments)
    return int(ctypes.CDLL(None).syscall(*words))
