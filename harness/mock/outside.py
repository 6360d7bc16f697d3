"""Stands in for every outside host: a name server, and listeners that take any name."""

import asyncio
import ipaddress
import socket
import ssl
import struct
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from resume_conformance.harness.mock.service import Service

Listener: TypeAlias = Literal["dns", "http", "https", "smtp", "smtps"]

_PORTS: dict[int, Listener] = {53: "dns", 80: "http", 8080: "http", 443: "https", 8443: "https"}
_PORTS |= {25: "smtp", 587: "smtp", 2525: "smtp", 465: "smtps"}
# Reserved for benchmarks, so no real host has one.
_ADDRESSES = ipaddress.ip_network("198.18.0.0/15")
_HEAD, _A_RECORD, _POINTER, _NO_SUCH_NAME = struct.Struct("!HHHHHH"), 1, 12, 3


def listener_for(host: str, port: int) -> Listener | None:
    """A link-local address is the cloud's own metadata service, which a mock would only confuse."""
    address = ipaddress.ip_address(host)
    is_here = address.is_loopback or address.is_unspecified or address.is_link_local
    return _PORTS.get(port) if port == 53 or not is_here else None


class Authority:
    """It lasts for one sweep. Its key stays in memory, and `file` has only its certificate."""

    def __init__(self, folder: Path) -> None:
        # Imported late, since only a sweep needs it.
        import trustme

        self._authority = trustme.CA(organization_name="resume-conformance sweep")
        self._contexts: dict[str, ssl.SSLContext] = {}
        self.file = folder / "authority.pem"
        self.file.write_bytes(self._authority.cert_pem.bytes())

    def context_for(self, name: str) -> ssl.SSLContext:
        if name not in self._contexts:
            self._contexts[name] = context = _server_context()
            self._authority.issue_cert(name).configure_cert(context)
        return self._contexts[name]


class Outside(asyncio.DatagramProtocol):
    """One run's. `greeted` are the names for which a client has begun HTTPS. `real` has the
    addresses of the names that the program may really reach."""

    def __init__(self, service: Service, authority: Authority, real: Mapping[str, str]) -> None:
        self.greeted: set[str] = set()
        self._service, self._authority = service, authority
        self._addresses = {socket.gethostname().lower(): "127.0.0.1", **real}
        self._ports: dict[Listener, int] = {}
        self._open: list[asyncio.Future[Any]] = []

    def name_at(self, address: str) -> str:
        return next((name for name, own in self._addresses.items() if own == address), address)

    def port_of(self, kind: Listener) -> int:
        """It is opened on first use, and takes connections at once."""
        if kind not in self._ports:
            own = socket.socket(type=socket.SOCK_DGRAM if kind == "dns" else socket.SOCK_STREAM)
            own.bind(("127.0.0.1", 0))
            self._ports[kind] = own.getsockname()[1]
            self._open.append(asyncio.ensure_future(self._serve(kind, own)))
            if kind != "dns":
                own.listen()
        return self._ports[kind]

    def close(self) -> None:
        for serving in self._open:
            serving.cancel()

    async def _serve(self, kind: Listener, own: socket.socket) -> None:
        loop = asyncio.get_running_loop()
        server: asyncio.Server | asyncio.DatagramTransport
        if kind == "dns":
            server, _ = await loop.create_datagram_endpoint(lambda: self, sock=own)
            self._replies = server
        else:
            tls = (
                None
                if kind == "http"
                else self._context(self.greeted if kind == "https" else set())
            )
            factory: Callable[[], asyncio.BaseProtocol] = self._service.http
            if kind.startswith("smtp"):
                factory = lambda: self._service.mail(tls if kind == "smtp" else None)  # noqa: E731
            server = await loop.create_server(
                factory, sock=own, ssl=tls if kind[-1] == "s" else None
            )
        try:
            await loop.create_future()
        finally:
            server.close()

    def _context(self, greeted: set[str]) -> ssl.SSLContext:
        def choose(connection: ssl.SSLObject, name: str | None, _: object) -> None:
            greeted.add(name := (name or "unnamed.invalid").lower())
            connection.context = self._authority.context_for(name)

        context = _server_context()
        context.sni_callback = choose
        return context

    def datagram_received(self, data: bytes, sender: Any) -> None:
        """Each name has one IPv4 address of its own, and no other record."""
        labels, at = [], _HEAD.size
        while at < len(data) and data[at]:
            labels.append(data[at + 1 : (at := at + 1 + data[at])])
        if len(data) < at + 5:
            return
        kind, record = int.from_bytes(data[at + 1 : at + 3]), b""
        name = b".".join(labels).decode(errors="replace").lower()
        if kind == _A_RECORD and ":" not in self._addresses.get(name, ""):
            address = self._addresses.setdefault(name, str(_ADDRESSES[len(self._addresses)]))
            record = struct.pack("!HHHIH", 0xC000 | _HEAD.size, kind, 1, 0, 4) + socket.inet_aton(
                address
            )
        flags = 0x8580 | (_NO_SUCH_NAME if kind == _POINTER else 0)
        head = _HEAD.pack(int.from_bytes(data[:2]), flags, 1, bool(record), 0, 0)
        self._replies.sendto(head + data[_HEAD.size : at + 5] + record, sender)


def _server_context() -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    # A ticket would look like the beginning of an answer that is being held.
    context.num_tickets = 0
    return context
