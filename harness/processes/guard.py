"""The guard: which of a program's connections are let through."""

import ipaddress
import os
import re
import socket
import struct
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from resume_conformance.harness.processes.stopped_calls import StoppedCall

# The C library asks these of its own accord: who a user is, or to log a line.
_OF_THE_SYSTEM = ("/run/systemd/", "/var/lib/sss/", "/dev/log")
# These would look a name up outside. Without them, the C library asks a name server.
RESOLVERS = ("/run/nscd/", "/run/systemd/resolve/", "/run/avahi-daemon/", "/run/dbus/")
_MESSAGE_HEAD, _MESSAGE_BYTES, _MOST_MESSAGES = struct.Struct("PI"), 64, 1024


class Guard:
    """`allow` has (host, port) pairs, and (path, 0) for a Unix socket. `names` has an address
    for each name among them.

    `redirect` may give a port on loopback, to which a connection then goes instead. Without it, a
    name server is allowed if a name is."""

    def __init__(
        self,
        allow: Iterable[tuple[str, int]],
        state_dir: Path,
        redirect: Callable[[str, int], int] | None = None,
    ) -> None:
        self.allowed, self._state_dir, self._redirect = set(allow), state_dir.resolve(), redirect
        self.names: dict[str, str] = {}
        for host, port in [(host, port) for host, port in self.allowed if port]:
            with suppress(OSError, UnicodeError):
                found = [str(address[0]) for *_, address in socket.getaddrinfo(host, port)]
                self.allowed.update((address, port) for address in found)
                if host not in (*found, "localhost"):
                    self.names[host] = min(found, key=lambda address: ":" in address)
        self.allowed |= {(os.path.realpath(path), 0) for path, port in self.allowed if not port}

    def refused_address(self, call: StoppedCall) -> str:
        """Where the call would have connected, if it may not."""
        try:
            return next(
                filter(None, (self._refused(call, *place) for place in _addresses(call))), ""
            )
        except (OSError, ValueError, struct.error):
            return "an address that could not be read" if call.is_waiting() else ""

    def _refused(self, call: StoppedCall, pointer: int, size: int) -> str:
        address = call.read(pointer, size)
        family = int.from_bytes(address[:2], sys.byteorder)
        if family == socket.AF_UNIX:
            name = os.fsdecode(address[2:].rstrip(b"\0"))
            if name.startswith("\0"):
                return f"@{name[1:]}"
            path = Path(f"/proc/{call.thread}/cwd", name.partition("\0")[0]).resolve()
            is_system = str(path).startswith(_OF_THE_SYSTEM) and not str(path).startswith(RESOLVERS)
            harmless = is_system or not path.is_socket()
            ours = path.is_relative_to(self._state_dir) or (str(path), 0) in self.allowed
            return "" if harmless or ours else str(path)
        if family not in (socket.AF_INET, socket.AF_INET6):
            return ""
        port = int.from_bytes(address[2:4])
        host = ipaddress.ip_address(address[4:8] if family == socket.AF_INET else address[8:24])
        host = getattr(host, "ipv4_mapped", None) or host
        # A look-up of localhost tries each of its addresses.
        local = str(host) in ("::1", "::", "0.0.0.0") and ("127.0.0.1", port) in self.allowed
        # With port 0 nothing can be sent. The C library does that to sort the addresses of a name.
        if local or not port or (str(host), port) in self.allowed:
            return ""
        if not self._redirect:
            return "" if port == 53 and self.names else f"{host}:{port}"
        if not (our_port := self._redirect(str(host), port)):
            return f"{host}:{port}"
        self.allowed.add(("127.0.0.1", our_port))
        loopback = socket.inet_aton("127.0.0.1")
        # An IPv6 socket reaches it under this prefix, which follows a flow label.
        prefix = b"" if family == socket.AF_INET else bytes(14) + b"\xff\xff"
        call.write(pointer + 2, our_port.to_bytes(2) + prefix + loopback)
        return ""


def address_in(text: str) -> tuple[str, int]:
    """A Unix socket has the port 0. The host is empty if the text is no address."""
    if str(text).startswith(("/", "@")):
        return str(text), 0
    match = re.fullmatch(r"\[?([\w.:-]+?)\]?:(\d{1,5})", str(text))
    return (match[1].lower(), int(match[2])) if match and 0 < int(match[2]) < 1 << 16 else ("", 0)


def _addresses(call: StoppedCall) -> Iterator[tuple[int, int]]:
    arguments = call.arguments
    if call.name in ("connect", "sendto"):
        places = [arguments[1:3] if call.name == "connect" else arguments[4:6]]
    else:
        count = min(arguments[2] & 0xFFFFFFFF, _MOST_MESSAGES) if call.name == "sendmmsg" else 1
        heads = (arguments[1] + number * _MESSAGE_BYTES for number in range(count))
        places = [_MESSAGE_HEAD.unpack(call.read(head, _MESSAGE_HEAD.size)) for head in heads]
    for pointer, size in places:
        if pointer and size & 0xFFFF:
            yield pointer, min(size & 0xFFFF, 128)
