"""What a run has around it: its folder, the mock service, a mail server, the way to its database,
and the user's own set-up and teardown."""

import asyncio
import random
import shutil
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

from resume_conformance.harness.mock.config import loopback_address
from resume_conformance.harness.mock.store.proxy import StoreProxy
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.reports.history import Checked

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

# Below the ports that systems hand out to clients, so that none takes it while a server restarts.
_APP_PORTS = range(20_000, 32_000)
_ports_in_use: set[int] = set()


@asynccontextmanager
async def services(run: "Run") -> AsyncIterator[None]:
    service, parts = run.calls.service, run.program.parts
    async with AsyncExitStack() as stack:
        for folder in (run.state_dir, run.own_dir):
            folder.mkdir()
            stack.callback(shutil.rmtree, folder, ignore_errors=True)
        run.ports["SERVICE"] = await service.start()
        stack.push_async_callback(service.close)
        loop = asyncio.get_running_loop()
        mail = await loop.create_server(service.mail, "127.0.0.1", 0)
        stack.callback(mail.close)
        run.ports["SMTP"] = mail.sockets[0].getsockname()[1]
        if run.starts.is_learning or run.starts.is_warm:
            # The folder's path may be too long for a socket. Starts are then cold.
            with suppress(OSError):
                answer = partial(run.starts.answer, run)
                stack.callback((await asyncio.start_unix_server(answer, run.warm_socket)).close)
        if run.options.store == "auto":
            run.store_address = "127.0.0.1", stack.enter_context(_free_port())
        if run.store_address:
            run.store = StoreProxy(run.store_address, run.writes)
            run.ports["STORE"] = await run.store.start()
            stack.callback(run.store.close)
        if run.options.app_port:
            run.ports["APP"] = await _unused(run.options.app_port)
        elif "serve" in parts:
            run.ports["APP"] = stack.enter_context(_free_port())
        for number in range(2, run.options.replicas + 1):
            run.ports[f"APP_{number}"] = stack.enter_context(_free_port())
        for process in run.options.process:
            run.ports[process.name.upper()] = port = stack.enter_context(_free_port())
            service.upstreams[process.name] = f"http://127.0.0.1:{port}"
        service.names.update({str(run.state_dir): "{state}", run.id: "{run}"})
        for name, port in run.ports.items():
            service.names[f"127.0.0.1:{port}"] = f"{{{name.lower()}}}"
        stack.callback(_kill_all, run, "")
        if "teardown" in parts:
            stack.push_async_callback(_tear_down, run)
        stack.callback(run.close)
        if "setup" in parts and (setup := await run.perform("setup")).status != "finished":
            raise TrialError(f"--setup {setup.status} ({setup.error}).")
        await _check_reachable(run)
        yield


async def accepts(host: str, port: int) -> bool:
    with suppress(OSError, TimeoutError):
        _, writer = await asyncio.wait_for(asyncio.open_connection(host, port), 2)
        writer.close()
        return True
    return False


async def _check_reachable(run: "Run") -> None:
    addresses = {
        f"the upstream {url}": loopback_address(url.rstrip("/").removeprefix("http://"))
        for url in (route.upstream for route in run.options.route if "://" in route.upstream)
    }
    if run.store_address:
        addresses[f"--store {run.options.store}"] = run.store_address
    for name, host_and_port in addresses.items():
        if not (host_and_port and await accepts(*host_and_port)):
            where = "before the sweep, or in --setup"
            if name == "--store auto":
                where = "in --setup, on RESUME_STORE_PORT"
            raise TrialError(f"nothing listens at {name}. Start it {where}.")


async def _tear_down(run: "Run") -> None:
    _kill_all(run, "setup")
    under_way = asyncio.ensure_future(run.perform("teardown"))
    try:
        await asyncio.shield(under_way)
    finally:
        # Ctrl-C must not cut it off.
        teardown = await under_way
    if teardown.status != "finished":
        run.recorder.add(run.ending(Checked, teardown))


def _kill_all(run: "Run", but: str) -> None:
    for process in run.processes:
        if process.part != but or process.running:
            process.end("killed")


async def _unused(port: int) -> int:
    """Another server there would get the clients' requests. The last run's may still be dying."""
    for _ in range(20):
        if not await accepts("127.0.0.1", port):
            return port
        await asyncio.sleep(0.05)
    raise TrialError(f"something already listens on --app-port {port}. Stop it first.")


@contextmanager
def _free_port() -> Iterator[int]:
    for port in random.sample(_APP_PORTS, 100):
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            if port not in _ports_in_use:
                break
    _ports_in_use.add(port)
    try:
        yield port
    finally:
        _ports_in_use.discard(port)
