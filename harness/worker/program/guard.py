"""The part of the guard that only Python can do: name the line that connects, and where the kernel
cannot stop connections, refuse those of Python's own sockets."""

import os
import socket
import sys
from typing import Any

from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import Blocked, CallSite, ProgramJob
from resume_conformance.harness.worker.program import call_sites

_SENDS = ("socket.connect", "socket.sendto", "socket.sendmsg")
_LOOKS_UP = ("socket.getaddrinfo", "socket.gethostbyname")


def install(channel: Channel, job: ProgramJob) -> None:
    allowed = {(host, port) for host, port in job.allow or ()}
    folder = job.env["RESUME_STATE_DIR"] + "/"
    # These names are answered without asking anyone.
    names = {host for host, _ in allowed} | {
        "",
        "localhost",
        "0.0.0.0",
        "::1",
        socket.gethostname().lower(),
    }

    def refuse(address: str) -> None:
        channel.tell(Blocked(address, call_sites.here()))
        raise PermissionError(f"crash_sweep blocked a connection to {address}")

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if "connect" in job.stops:
            if event in _SENDS:
                channel.tell(CallSite(0, call_sites.here()))
        elif event in _LOOKS_UP:
            if (host := os.fsdecode(arguments[0] or "").lower()) not in names:
                refuse(":".join([host, *map(str, arguments[1:2])]))
        elif event in _SENDS and (address := arguments[1]) is not None:
            if isinstance(address, tuple):
                host = "127.0.0.1" if address[0] in ("localhost", "::1") else address[0].lower()
                if (host, address[1]) not in allowed:
                    refuse(f"{address[0]}:{address[1]}")
            elif (path := os.fsdecode(address), 0) not in allowed and not path.startswith(folder):
                refuse(path)

    sys.addaudithook(audit)
