"""A warm start: runs a Python script or module in a fork of a template, as `python` would."""

import builtins
import gc
import io
import marshal
import os
import runpy
import signal
import socket
import sys
import tempfile
import threading
import traceback
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import ModuleType
from typing import NoReturn

from resume_conformance.harness.worker import process_tree
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import Exited, ProgramJob
from resume_conformance.harness.worker.program import jobs, libraries, users_code
from resume_conformance.harness.worker.program.startup import sitecustomize


def script(channel: Channel, job: ProgramJob) -> None:
    """`job.program` is the address of the process that was started, and now stands in.

    The script gets a fork of its own, so that its exit frees its locks while its children stay
    descendants of this process."""
    process_tree.adopt_orphans()
    stand_in = socket.socket(socket.AF_UNIX)
    stand_in.connect(job.program)
    size, streams, _, _ = socket.recv_fds(stand_in, 4, 3)
    request = stand_in.recv(int.from_bytes(size), socket.MSG_WAITALL)
    if reason := libraries.why_not(job.env):
        return channel.tell(Exited(reason))
    jobs.stop_at_calls(channel, job)
    stand_in.sendall(b"!")
    if (pid := os.fork()) == 0:
        stand_in.close()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        _become(job.env, *marshal.loads(request))
    for stream in streams:
        os.close(stream)
    ended = threading.Event()
    threading.Thread(target=_pass_signals, args=[stand_in, pid, ended], daemon=True).start()
    status = jobs.wait_for(pid)
    ended.set()
    with suppress(OSError):
        stand_in.sendall(status.to_bytes(4, signed=True))
    return jobs.reap_all()


def _pass_signals(stand_in: socket.socket, pid: int, ended: threading.Event) -> None:
    """Its end means that it was killed."""
    with suppress(OSError):
        while (number := stand_in.recv(1)) and not ended.is_set():
            os.kill(pid, number[0])
    if not ended.is_set():
        os.kill(pid, signal.SIGKILL)


def _become(
    env: dict[str, str],
    words: list[str],
    command_line: list[str],
    search_path: list[str],
    mask: int,
    ignored: list[int],
) -> NoReturn:
    env |= libraries.variables_set()
    os.environ.clear()
    os.environ.update(env)
    os.umask(mask)
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)
    tempfile.tempdir, sys.orig_argv = None, command_line
    # Libraries may have added folders of their own.
    sys.path[:] = dict.fromkeys([*search_path, *sys.path])
    sys.path_importer_cache.pop(str(Path.cwd()), None)
    sitecustomize.install()
    loaded = set(sys.modules)
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    status = 0
    try:
        _run(main, words)
    except SystemExit as exit_:
        status = exit_.code if isinstance(exit_.code, int) else int(exit_.code is not None)
        if not isinstance(exit_.code, int | None):
            print(exit_.code, file=sys.stderr)
    except BaseException as error:
        frames, status = error.__traceback__, 1
        while frames and frames.tb_next and frames.tb_frame.f_globals is globals():
            frames = frames.tb_next
        sys.excepthook(type(error), error.with_traceback(frames), frames)
    try:
        jobs.finish_as_python_does()
        _close_down([main, *(m for n, m in list(sys.modules.items()) if n not in loaded)])
    except BaseException:
        traceback.print_exc()
    os._exit(status & 0xFF)


def _run(main: ModuleType, words: list[str]) -> None:
    if words[0] == "-m":
        sys.argv = ["-m", *words[2:]]
        sys.path.insert(0, str(Path.cwd()))
        runpy._run_module_as_main(words[1])  # type: ignore[attr-defined]
        return
    sys.argv, file = words, Path(words[0]).absolute()
    sys.path.insert(0, str(file.resolve().parent))
    main.__file__, main.__loader__ = str(file), SourceFileLoader("__main__", str(file))
    exec(compile(file.read_bytes(), file, "exec", dont_inherit=True), vars(main))


def _close_down(modules: list[ModuleType]) -> None:
    """Flush and free what the program made. Python's own way would also go through every
    library, which takes longer than most runs."""
    for thing in (*gc.get_objects(), sys.stdout, sys.stderr):
        if type(thing) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                thing.flush()
    for module in modules:
        names = vars(module) if type(module) is ModuleType else {}
        if users_code.is_users(names.get("__file__") or "<none>"):
            # Newest first, so that a finalizer still finds what its module imported.
            for name in reversed([name for name in names if not name.startswith("__")]):
                names[name] = None
