"""What a run has around it: its folder, the mock service, a mail server, the way to its database,
and the user's own set-up and teardown."""

import asyncio
import random
import shutil
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress

from resume_conformance.harness.mock.routes import loopback_address
from resume_conformance.harness.mock.service import Service
from resume_conformance.harness.mock.store_proxy import StoreProxy
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.sweep.injector import Injector
from resume_conformance.harness.sweep.process import Process
from resume_conformance.harness.sweep.run import Run
from resume_conformance.reports.history import Checked

# Below the ports that systems hand out to clients, so that none takes it while a server restarts.
_APP_PORTS = range(20_000, 32_000)
_ports_in_use: set[int] = set()


@asynccontextmanager
async def surroundings(run: Run, injector: Injector) -> AsyncIterator[None]:
    service, parts = injector.service, run.program.parts
    async with AsyncExitStack() as stack:
        run.state_dir.mkdir()
        stack.callback(shutil.rmtree, run.state_dir, ignore_errors=True)
        run.ports["SERVICE"] = await service.start()
        stack.push_async_callback(service.close)
        mail = await asyncio.get_running_loop().create_server(
            lambda: _mail(service), "127.0.0.1", 0
        )
        stack.callback(mail.close)
        run.ports["SMTP"] = mail.sockets[0].getsockname()[1]
        if run.options.store == "auto":
            run.store = "127.0.0.1", stack.enter_context(_free_port())
        if run.store:
            proxy = StoreProxy(run.store, injector.on_commit, injector.on_committed)
            run.ports["STORE"] = await proxy.start()
            stack.callback(proxy.close)
        if run.options.app_port:
            run.ports["APP"] = await _unused(run.options.app_port)
        elif "serve" in parts:
            run.ports["APP"] = stack.enter_context(_free_port())
        service.names.update({str(run.state_dir): "{state}", run.id: "{run}"})
        for name, port in run.ports.items():
            service.names[f"127.0.0.1:{port}"] = f"{{{name.lower()}}}"
        stack.callback(_kill_all, run, "")
        if "teardown" in parts:
            stack.push_async_callback(_tear_down, run)
        stack.callback(injector.close)
        if "setup" in parts and (setup := await run.perform("setup")).status != "finished":
            raise TrialError(f"--setup {setup.status} ({setup.error}). {printed_by(run, setup)}")
        await _check_reachable(run)
        yield


def printed_by(run: Run, process: Process) -> str:
    output = run.output_of(process)
    return f"Its output ends:\n{output}" if output else "It printed nothing."


async def accepts(host: str, port: int) -> bool:
    with suppress(OSError, TimeoutError):
        _, writer = await asyncio.wait_for(asyncio.open_connection(host, port), 2)
        writer.close()
        return True
    return False


def _mail(service: Service) -> asyncio.Protocol:
    # Imported late, since most programs send no mail.
    from resume_conformance.harness.mock.mail import mail_protocol

    return mail_protocol(service)


async def _check_reachable(run: Run) -> None:
    addresses = {
        f"the upstream {url}": loopback_address(url.rstrip("/").removeprefix("http://"))
        for url in filter(None, (route.upstream for route in run.options.route))
    }
    if run.store:
        addresses[f"--store {run.options.store}"] = run.store
    for name, host_and_port in addresses.items():
        if not (host_and_port and await accepts(*host_and_port)):
            setup = next((process for process in run.processes if process.part == "setup"), None)
            shown = f" --setup has run. {printed_by(run, setup)}" if setup else ""
            where = "before the sweep, or in --setup"
            if name == "--store auto":
                where = "in --setup, on RESUME_STORE_PORT"
            raise TrialError(f"nothing listens at {name}. Start it {where}.{shown}")


async def _tear_down(run: Run) -> None:
    _kill_all(run, "setup")
    under_way = asyncio.ensure_future(run.perform("teardown"))
    try:
        await asyncio.shield(under_way)
    finally:
        # Ctrl-C must not cut it off.
        teardown = await under_way
    if teardown.status != "finished":
        run.recorder.add(run.ending(Checked, teardown))


def _kill_all(run: Run, but: str) -> None:
    run.server = None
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
