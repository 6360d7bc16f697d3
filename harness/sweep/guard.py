"""The guard for commands: which of a program's connections are let through."""

import ipaddress
import os
import socket
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from resume_conformance.harness.processes.stopped_calls import StoppedCall


class Guard:
    """`allow` has (host, port) pairs, and (path, 0) for a Unix socket."""

    def __init__(self, allow: Iterable[tuple[str, int]], state_dir: Path) -> None:
        self._allowed, self._state_dir = set(allow), state_dir
        for host, port in list(self._allowed):
            with suppress(OSError, UnicodeError):
                found = socket.getaddrinfo(host, port) if port else []
                self._allowed.update((str(address[0]), port) for *_, address in found)

    def refused_address(self, call: StoppedCall) -> str:
        """Where the call would have connected, if it may not."""
        argument = 1 if call.name == "connect" else 4
        try:
            address = call.memory(argument, min(call.arguments[argument + 1] & 0xFFFF, 128))
        except OSError:
            return "an address that could not be read"
        family = int.from_bytes(address[:2], sys.byteorder)
        if family == socket.AF_UNIX:
            path = Path(os.fsdecode(address[2:].partition(b"\0")[0]))
            # The C library looks for name services at paths that mostly do not exist.
            harmless = not path.is_socket() or path.is_relative_to(self._state_dir)
            return "" if harmless or (str(path), 0) in self._allowed else str(path)
        if family not in (socket.AF_INET, socket.AF_INET6):
            return ""
        port = int.from_bytes(address[2:4])
        host = ipaddress.ip_address(address[4:8] if family == socket.AF_INET else address[8:24])
        host = getattr(host, "ipv4_mapped", None) or host
        # A look-up of localhost tries each of its addresses, and with port 0 sends nothing.
        local = host.is_loopback and (not port or ("127.0.0.1", port) in self._allowed)
        return "" if local or (str(host), port) in self._allowed else f"{host}:{port}"
