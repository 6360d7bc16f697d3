"""The template: imports a framework once, and forks a worker on each request.

It reaps a worker only when asked, so the controller never signals a pid that has been reused.
"""

import gc
import inspect
import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pkgutil import resolve_name
from typing import NoReturn

from resume_conformance.harness.worker import process_tree, worker
from resume_conformance.harness.worker.adapter import inspection
from resume_conformance.harness.worker.adapter.adapter_errors import describe_problem
from resume_conformance.harness.worker.messages import (
    Fork,
    Import,
    Imported,
    Message,
    Reap,
    Result,
    decode,
    encode,
)

MESSAGE_BYTES = 1 << 16


def main(descriptor: int) -> None:
    # An import that hangs cannot notice its connection closing.
    process_tree.die_with_parent()
    process_tree.adopt_orphans()
    connection = socket.socket(fileno=descriptor)
    connection.set_inheritable(False)
    children: set[int] = set()
    home = ""
    reply: Message
    try:
        with suppress(ConnectionError):
            while True:
                data, descriptors, _, _ = socket.recv_fds(connection, MESSAGE_BYTES, 2)
                if not data:
                    break
                match request := decode(data):
                    case Import():
                        home, reply = request.home, _import(request)
                    case Reap():
                        children.discard(request.pid)
                        reply = Result(_reap(request.pid))
                    case _:
                        children.add(pid := _fork(connection, descriptors, request))
                        reply = Result(pid)
                connection.sendall(encode(reply))
    finally:
        while doomed := children or set(process_tree.children_of(os.getpid())):
            children = set()
            for pid in doomed:
                _reap(pid)
        if home:
            shutil.rmtree(home, ignore_errors=True)
        os._exit(0)


def _import(request: Import) -> Imported:
    process_tree.die_with_parent()
    sys.path += [path for path in request.search_path if path not in sys.path]
    problem = None
    # Collecting in the middle of large imports only costs time.
    gc.disable()
    try:
        for module in request.modules:
            inspection.import_adapter(module)
    except BaseException as error:
        problem = describe_problem(error)
    for module in request.preload:
        # The worker that needs it will import it again, and can say better what is wrong.
        with suppress(Exception):
            import_module(module)
    _compile_lazy_patterns()
    # Frozen objects are never scanned again, so workers do not copy their pages.
    gc.freeze()
    gc.enable()
    process_tree.die_with_parent(False)
    return Imported([thread.name for thread in threading.enumerate()[1:]], problem)


def _compile_lazy_patterns() -> None:
    """The standard library compiles a large regular expression on the first of each of these
    calls, which every worker makes."""
    resolve_name("os:path")
    inspect.signature(object.__init__)


def _fork(connection: socket.socket, descriptors: list[int], request: Fork) -> int:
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


def _become_worker(channel: int, output: int, request: Fork) -> NoReturn:
    os.setpgid(0, 0)
    process_tree.die_with_parent()
    os.dup2(output, 1)
    os.dup2(output, 2)
    os.close(output)
    if request.fresh:
        os.set_inheritable(channel, True)
        command = [*sys.orig_argv[:-2], "worker", str(channel)]
        os.execve(sys.executable, command, os.environ | request.env)
    worker.main(channel)


def _reap(pid: int) -> int:
    for send in (os.killpg, os.kill):
        with suppress(OSError):
            send(pid, signal.SIGKILL)
    try:
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    except ChildProcessError:
        return 0
