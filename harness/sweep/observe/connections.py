"""Sends a run's outside connections to the mock, and records each that is refused instead."""

import asyncio
import errno
import ipaddress
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from resume_conformance.harness.mock.known import is_telemetry
from resume_conformance.harness.mock.outside import Outside, listener_for
from resume_conformance.harness.processes import sockets
from resume_conformance.harness.processes.guard import RESOLVERS, Guard
from resume_conformance.harness.processes.stopped_calls import StoppedCall
from resume_conformance.harness.sweep.program.process import Process
from resume_conformance.reports.history import Faulted

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run


class ConnectionObserver:
    """`own` are the addresses on which a process of the run was found to listen."""

    def __init__(self, run: "Run") -> None:
        self.own: set[str] = set()
        self.outside: Outside | None = None
        self._run = run
        self._blocked: set[str] = set()
        self._unanswered: dict[str, Process] = {}

    @property
    def allowed(self) -> list[tuple[str, int]]:
        run = self._run
        ours = [("127.0.0.1", port) for port in run.ports.values()]
        store = [run.store_address] if run.store_address else []
        return [*run.options.allowed, *ours, *store, (str(run.warm_socket), 0)]

    @cached_property
    def _guard(self) -> Guard:
        return Guard(self.allowed, self._run.state_dir, self._redirect)

    def _redirect(self, host: str, port: int) -> int:
        if not (kind := listener_for(host, port)):
            return 0
        run = self._run
        self.outside = self.outside or Outside(
            run.calls.service, run.starts.authority, self._guard.names
        )
        return self.outside.port_of(kind)

    def distrusting(self) -> list[str]:
        """The hosts whose clients saw our certificate, and sent nothing."""
        names = self.outside.greeted - self._run.calls.service.hosts if self.outside else ()
        return sorted(name for name in names if not is_telemetry(name))

    def on_system_call(self, process: Process, call: StoppedCall) -> None:
        if not (address := self._guard.refused_address(call)) or _place(address) in self.own:
            return call.release()
        host, colon, port = address.rpartition(":")
        address = (
            (host := self.outside.name_at(host) if self.outside and not _place(address) else host)
            + colon
            + port
        )
        if address.startswith(RESOLVERS) or is_telemetry(host):
            return call.answer(errno.ECONNREFUSED)
        if place := _place(address):
            if not (listeners := sockets.listening_at(address)):
                # It may be waiting for a server of its own to come up.
                self._unanswered[address] = process
                return call.answer(errno.ECONNREFUSED)
            if sockets.holder((pid for p in self._run.processes for pid in p.members()), listeners):
                self.own.add(place)
                return call.release()

        def refuse() -> None:
            self.record(process, address, process.sites.get(0, ""))
            call.release(False)

        # By then a function's word on the line that connects has been read.
        asyncio.get_running_loop().call_soon(refuse)
        return None

    def close(self) -> None:
        """An address at which nothing ever listened was meant for a service that is not ours."""
        for address, process in self._unanswered.items():
            if _place(address) not in self.own and process.status != "killed":
                self.record(process, address, "")

    def record(self, process: Process, address: str, site: str) -> None:
        if (place := _place(address) or address) not in self._blocked:
            self._blocked.add(place)
            variable, address = (
                _variable_with(address, process.job.env),
                self._run.program.redact.output(address),
            )
            text = f"a connection to {address} is blocked"
            blocked = Faulted(
                text=text, process=process.name, address=address, site=site, variable=variable
            )
            self._run.recorder.add(blocked)


def _place(address: str) -> str:
    """One name for each address on this machine, and nothing for any other."""
    host, _, port = address.rpartition(":")
    with suppress(ValueError):
        known = ipaddress.ip_address("127.0.0.1" if host == "localhost" else host)
        return f"port {port}" if known.is_loopback or known.is_unspecified else ""
    return address if address.startswith(("/", "@")) else ""


def _variable_with(address: str, env: dict[str, str]) -> str:
    """The variable that holds a URL with this address, and that URL's path."""
    for name, value in env.items():
        with suppress(ValueError):
            url = urlsplit(value)
            if url.scheme in ("http", "https") and not name.lower().endswith("_proxy"):
                theirs = f"{url.hostname}:{url.port or (443 if url.scheme == 'https' else 80)}"
                if (_place(theirs) or theirs) == (_place(address) or address):
                    return f"{name}={url.path}" if url.path.strip("/") else name
    return ""
