"""A private Postgres cluster, made from the installed binaries. Standard library only."""

import ctypes
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from resume_conformance import AdapterMistake

DSN_VARIABLE = "RESUME_POSTGRES_DSN"

_PR_SET_PDEATHSIG = 1
_START_SECONDS = 30
# Debian, Red Hat and Homebrew keep the server's programs off the PATH.
_INSTALLS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_binaries() -> Path | None:
    """The folder of `initdb` and `postgres`: the one on the PATH, or else the newest."""
    installed = [folder for pattern in _INSTALLS for folder in Path("/").glob(pattern)]
    installed.sort(key=lambda folder: [int(n) for n in re.findall(r"\d+", str(folder))])
    if on_path := shutil.which("initdb"):
        installed.append(Path(on_path).resolve().parent)
    complete = (
        f for f in reversed(installed) if (f / "initdb").exists() and (f / "postgres").exists()
    )
    return next(complete, None)


@contextmanager
def private_cluster(folder: Path, tcp_port: int = 0) -> Iterator[str]:
    """Yield its DSN. Without a `tcp_port` on loopback, it has only a socket in `folder`, which
    others cannot enter."""
    binaries = find_binaries()
    if binaries is None:
        raise AdapterMistake(f"Postgres is not installed. Fix: install it, or set {DSN_VARIABLE}.")
    host, port = ("127.0.0.1", str(tcp_port)) if tcp_port else ("", "5432")
    data, log = folder / "data", folder / "postgres.log"
    folder.chmod(0o700)
    with log.open("wb") as output:
        how = {"cwd": folder, "stdout": output, "stderr": output, **_unprivileged(folder)}
        initdb = [
            str(binaries / "initdb"),
            str(data),
            "--username=postgres",
            "--auth=trust",
            "--no-sync",
        ]
        if subprocess.run([*initdb, "--encoding=UTF8", "--locale=C"], **how).returncode:
            raise _did_not_start(log)
        # Only clients are ever killed, so the server's fsync cannot change a verdict.
        server = subprocess.Popen(
            [binaries / "postgres", "-D", data, "-k", folder, "-h", host, "-p", port, "-F"],
            preexec_fn=_stop_with_parent,
            **how,
        )
    try:
        _wait_until_ready(server, data, log)
        yield f"postgresql://postgres@{quote(str(folder), safe='')}:{port}/postgres"
    finally:
        server.send_signal(signal.SIGQUIT)  # its immediate shutdown
        server.wait()


def _unprivileged(folder: Path) -> dict[str, Any]:
    """Postgres refuses to run as root, so root hands the folder to `nobody`."""
    if os.geteuid() != 0:
        return {}
    import pwd  # Not on Windows, where targets must still be listed.

    nobody = pwd.getpwnam("nobody")
    os.chown(folder, nobody.pw_uid, nobody.pw_gid)
    return {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _stop_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGQUIT)


def _wait_until_ready(server: subprocess.Popen[Any], data: Path, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    status = data / "postmaster.pid"
    while server.poll() is None and time.monotonic() < deadline:
        if status.exists() and "ready" in status.read_text().split():
            return
        time.sleep(0.02)
    raise _did_not_start(log)


def _did_not_start(log: Path) -> AdapterMistake:
    said = " ".join(log.read_text(errors="replace").splitlines()[-3:])
    return AdapterMistake(
        f"The private Postgres cluster did not start: {said} "
        f"Fix: mend that, or set {DSN_VARIABLE} to use a running server."
    )
