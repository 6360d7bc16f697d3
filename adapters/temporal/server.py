"""A private development server. Its store is in memory, unless an option names a file."""

import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from resume_conformance import AdapterMistake

_HOST = "127.0.0.1"
_START_SECONDS = 60
_SETTINGS = {
    # A timer may otherwise fire a second late, and a deletion wait half a minute.
    "history.timerProcessorMaxTimeShift": '"50ms"',
    "history.transferProcessorUpdateAckInterval": '"100ms"',
    "matching.numTaskqueueReadPartitions": "1",
    "matching.numTaskqueueWritePartitions": "1",
}


@contextmanager
def dev_server(folder: Path, *options: str) -> Iterator[str]:
    """Yield its address. It stays in this process's group, and so ends with it."""
    program = shutil.which("temporal")
    if program is None:
        raise AdapterMistake("The `temporal` program is not on the PATH. Fix: install the CLI.")
    port, log = _free_port(), folder / "temporal.log"
    command = [program, "server", "start-dev", "--headless", f"--ip={_HOST}", f"--port={port}"]
    command += ["--disable-config-env", "--disable-config-file", *options]
    command += [f"--dynamic-config-value={name}={value}" for name, value in _SETTINGS.items()]
    with log.open("wb") as output:
        server = subprocess.Popen(
            command,
            cwd=folder,
            stdout=output,
            stderr=output,
            env={"HOME": str(folder), "TEMPORAL_VERSION_CHECK_DISABLED": "1"},
        )
    try:
        _wait_until_ready(server, port, log)
        yield f"{_HOST}:{port}"
    finally:
        server.kill()
        server.wait()


def _free_port() -> int:
    with socket.create_server((_HOST, 0)) as probe:
        return int(probe.getsockname()[1])


def _wait_until_ready(server: subprocess.Popen[bytes], port: int, log: Path) -> None:
    """It prints its address once it serves."""
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        lines = log.read_text(errors="replace").splitlines()
        if any("Server:" in line and line.endswith(f":{port}") for line in lines):
            return
        time.sleep(0.02)
    said = " ".join(log.read_text(errors="replace").splitlines()[-3:])
    raise AdapterMistake(
        f"Temporal's development server did not start: {said} "
        "Fix: see that `temporal server start-dev` works."
    )
