"""Which process has which socket, read from /proc."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

_LISTENING, _BOUND = "0A", "07"


def client_at(port: int) -> set[str]:
    """The name by which /proc knows the client's end of a connection, given its port."""
    return {name for name, _ in _at_port(port, ("tcp", "tcp6"))}


def listening_at(address: str) -> set[str]:
    """The same for whatever listens at `HOST:PORT` on loopback, a path, or an abstract `@name`."""
    if not address.startswith(("/", "@")):
        found = _at_port(int(address.rpartition(":")[2]), ("tcp", "tcp6", "udp", "udp6"))
        return {name for name, state in found if state in (_LISTENING, _BOUND)}
    named = ((row[6], " ".join(row[7:])) for row in _rows("unix") if row[7:])
    return {
        f"socket:[{inode}]"
        for inode, path in named
        if address in (path, os.path.realpath(path))
        or address.endswith(f"/{path.removeprefix('./')}")
    }


def holder(pids: Iterable[int], sockets: set[str]) -> int | None:
    for pid in pids if sockets else ():
        with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as descriptors:
            for descriptor in descriptors:
                with suppress(OSError):
                    if os.readlink(descriptor) in sockets:  # noqa: PTH115
                        return pid
    return None


def _at_port(port: int, tables: Iterable[str]) -> Iterator[tuple[str, str]]:
    for row in (row for table in tables for row in _rows(table, f":{port:04X} ")):
        if row[1].endswith(f":{port:04X}") and row[9] != "0":
            yield f"socket:[{row[9]}]", row[3]


def _rows(table: str, holding: str = "") -> list[list[str]]:
    with suppress(OSError):
        lines = Path(f"/proc/net/{table}").read_text(errors="surrogateescape").splitlines()[1:]
        return [line.split() for line in lines if holding in line]
    return []
