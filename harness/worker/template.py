"""The template: imports a framework once, and forks a worker on each request.

It reaps a worker only when asked, so the controller never signals a pid that has been reused.
"""

import gc
import inspect
import json
import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, NoReturn

from resume_conformance.harness.worker import process_tree, worker
from resume_conformance.harness.worker.adapter import inspection
from resume_conformance.harness.worker.adapter.adapter_errors import describe_problem

MESSAGE_BYTES = 1 << 16


def main(descriptor: int) -> None:
    # An import that hangs cannot notice its connection closing.
    process_tree.die_with_parent()
    process_tree.adopt_orphans()
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    children: set[int] = set()
    litter: list[str] = []
    try:
        with suppress(ConnectionError):
            while True:
                data, descriptors, _, _ = socket.recv_fds(connection, MESSAGE_BYTES, 2)
                if not data:
                    break
                request = json.loads(data)
                if "import" in request:
                    litter = request["litter"]
                    reply = _import(request)
                elif "reap" in request:
                    children.discard(request["reap"])
                    reply = {"status": _reap(request["reap"])}
                else:
                    children.add(pid := _fork(connection, descriptors, request))
                    reply = {"pid": pid}
                connection.sendall(json.dumps(reply).encode() + b"\n")
    finally:
        while doomed := children or set(process_tree.children_of(os.getpid())):
            children = set()
            for pid in doomed:
                _reap(pid)
        for folder in litter:
            shutil.rmtree(folder, ignore_errors=True)
        os._exit(0)


def _import(request: dict[str, Any]) -> dict[str, Any]:
    process_tree.die_with_parent()
    sys.path += [path for path in request["search_path"] if path not in sys.path]
    reply: dict[str, Any] = {}
    # Collecting in the middle of large imports only costs time.
    gc.disable()
    try:
        for module in request["import"]:
            inspection.import_adapter(module)
    except BaseException as error:
        reply["problem"] = describe_problem(error)
    for module in request["preload"]:
        # The worker that needs it will import it again, and can say better what is wrong.
        with suppress(Exception):
            import_module(module)
    _compile_lazy_patterns()
    # Frozen objects are never scanned again, so workers do not copy their pages.
    gc.freeze()
    gc.enable()
    process_tree.die_with_parent(False)
    return reply | {"threads": [t.name for t in threading.enumerate()[1:]]}


def _compile_lazy_patterns() -> None:
    """The standard library compiles a large regular expression on the first of each of these
    calls, which every worker makes."""
    resolve_name("os:path")
    inspect.signature(object.__init__)


def _fork(connection: socket.socket, descriptors: list[int], request: dict[str, Any]) -> int:
    sys.stdout.flush()
    sys.stderr.flush()
    pid = os.fork()
    if pid == 0:
        try:
            connection.close()
            _become_worker(descriptors[0], descriptors[1], request)
        finally:
            os._exit(1)
    # Both sides set the group, so that it exists whichever runs first.
    with suppress(OSError):
        os.setpgid(pid, pid)
    for descriptor in descriptors:
        os.close(descriptor)
    return pid


def _become_worker(channel: int, output: int, request: dict[str, Any]) -> NoReturn:
    os.setpgid(0, 0)
    process_tree.die_with_parent()
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    if request["fresh"]:
        os.set_inheritable(channel, True)
        command = [*sys.orig_argv[:-2], "worker", str(channel)]
        os.execve(sys.executable, command, os.environ | request["env"])
    worker.main(channel)


def _reap(pid: int) -> int:
    for send in (os.killpg, os.kill):
        with suppress(OSError):
            send(pid, signal.SIGKILL)
    try:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    except ChildProcessError:
        return 0
