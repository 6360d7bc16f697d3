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
import traceback
from contextlib import suppress
from importlib import import_module
from pkgutil import resolve_name
from typing import NoReturn

from resume_conformance.harness.worker import process_tree, worker
from resume_conformance.harness.worker.adapter import inspection
from resume_conformance.harness.worker.adapter.adapter_errors import describe_problem
from resume_conformance.harness.worker.adapter.warm_up import warm_up
from resume_conformance.harness.worker.memory import WrittenPages, use_huge_pages
from resume_conformance.harness.worker.messages import (
    Fork,
    Import,
    Imported,
    Message,
    Reap,
    Result,
    Sample,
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
    pages = WrittenPages()
    spare: _Spare | None = None
    try:
        with suppress(ConnectionError):
            while True:
                data, descriptors, _, _ = socket.recv_fds(connection, MESSAGE_BYTES, 2)
                if not data:
                    break
                match request := decode(data):
                    case Import():
                        if spare:
                            spare.discard()
                        pages, spare = WrittenPages(), None
                        home, reply = request.home, _import(request)
                    case Sample():
                        pages.sample(request.pid)
                        reply = Result(None)
                    case Reap():
                        children.discard(request.pid)
                        reply = Result(_reap(request.pid))
                    case _:
                        # A spare that is forked now must not pass these on to a user's command.
                        for handed_over in descriptors:
                            os.set_inheritable(handed_over, False)
                        if spare and not spare.start(data, descriptors):
                            spare.discard()
                            spare = None
                        if not spare:
                            spare = _Spare(connection, pages)
                            spare.start(data, descriptors)
                        for handed_over in descriptors:
                            os.close(handed_over)
                        children.add(spare.pid)
                        reply, spare = Result(spare.pid), None
                connection.sendall(encode(reply))
                if isinstance(request, Fork):
                    spare = _Spare(connection, pages)
    except Exception:
        # The exit below would hide it.
        traceback.print_exc()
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
    if request.warm_up and not problem:
        warm_up(request.warm_up)
    _load_lazy_parts()
    # Frozen objects are never scanned again, so workers do not copy their pages.
    gc.freeze()
    gc.enable()
    use_huge_pages()
    process_tree.die_with_parent(False)
    return Imported([thread.name for thread in threading.enumerate()[1:]], problem)


def _load_lazy_parts() -> None:
    """The standard library compiles a large regular expression or imports a module on the first
    of each of these calls, which most workers make."""
    import_module("concurrent.futures.thread")
    resolve_name("os:path")
    inspect.signature(object.__init__)


class _Spare:
    """A worker that is forked before it is needed, while the controller is busy with another."""

    def __init__(self, connection: socket.socket, pages: WrittenPages) -> None:
        sys.stdout.flush()
        sys.stderr.flush()
        self._orders, theirs = socket.socketpair()
        self.pid = os.fork()
        if self.pid == 0:
            try:
                connection.close()
                self._orders.close()
                _become_worker(theirs, pages)
            finally:
                os._exit(1)
        theirs.close()
        # Both sides set the group, so that it exists whichever runs first.
        with suppress(OSError):
            os.setpgid(self.pid, self.pid)

    def start(self, request: bytes, descriptors: list[int]) -> bool:
        """False if it has died while it waited."""
        try:
            with self._orders:
                socket.send_fds(self._orders, [request], descriptors)
        except ConnectionError:
            return False
        return True

    def discard(self) -> None:
        self._orders.close()
        _reap(self.pid)


def _become_worker(orders: socket.socket, pages: WrittenPages) -> NoReturn:
    os.setpgid(0, 0)
    process_tree.die_with_parent()
    pages.copy()
    with orders:
        data, (channel, output), _, _ = socket.recv_fds(orders, MESSAGE_BYTES, 2)
    request: Fork = decode(data)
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
