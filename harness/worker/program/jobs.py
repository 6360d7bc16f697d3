"""The jobs that a worker does for a sweep: run a user's command, or call a user's function."""

import asyncio
import atexit
import inspect
import os
import platform
import signal
import sys
import threading
import traceback
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from resume_conformance.harness.worker import process_tree
from resume_conformance.harness.worker.channel import Channel
from resume_conformance.harness.worker.messages import Exited, ProgramJob, Stops
from resume_conformance.harness.worker.program import (
    call_sites,
    function_pickle,
    guard,
    syscalls,
    users_code,
)
from resume_conformance.harness.worker.program.startup import sitecustomize


@dataclass(frozen=True)
class SweepRun:
    """What `crash_sweep` hands to each function: the mock service's address, a folder that
    outlives a crash, and an id. All three are new for each run."""

    url: str
    state_dir: Path
    id: str


def command(channel: Channel, job: ProgramJob) -> None:
    """This process stays, so that whatever the command starts remains its descendant."""
    process_tree.adopt_orphans()
    stop_at_calls(channel, job)
    shell = os.posix_spawn(
        "/bin/sh",
        ["sh", "-c", job.program],
        job.env,
        # Python ignores these, and a command would inherit that.
        setsigdef=(signal.SIGPIPE, signal.SIGXFSZ),
    )
    status = wait_for(shell)
    how = f"signal {-status}" if status < 0 else f"exit status {status}"
    channel.tell(Exited(how if status else ""))
    reap_all()
    threading.Event().wait()


def wait_for(child: int) -> int:
    # A script's `kill 0` is meant for its own processes.
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_IGN)
    while (ended := os.wait())[0] != child:
        pass
    return os.waitstatus_to_exitcode(ended[1])


def reap_all() -> None:
    """A program's children may go on, and none of them is to be left a zombie."""
    with suppress(ChildProcessError):
        while True:
            os.wait()


def stop_at_calls(channel: Channel, job: ProgramJob) -> None:
    if job.stops:
        syscalls.stop_at(job.stops, lambda listener: channel.hand_over(Stops(), listener))


def function(channel: Channel, job: ProgramJob) -> None:
    process_tree.adopt_orphans()
    os.environ.clear()
    os.environ.update(job.env)
    run = SweepRun(
        job.env["RESUME_SERVICE_URL"], Path(job.env["RESUME_STATE_DIR"]), job.env["RESUME_RUN_ID"]
    )
    stop_at_calls(channel, job)
    if job.allow is not None:
        guard.install(channel, job)
    sitecustomize.install()
    # It remembers the host's name, which this run may have changed.
    platform._uname_cache = None  # type: ignore[attr-defined]
    call_sites.install(channel, job.env.get("RESUME_STORE_PORT", ""))
    users_code.forget_users_modules()
    # The template's handlers would clean up what later workers still need.
    atexit._clear()
    error = ""
    try:
        perform = function_pickle.unpack(job.program)
        result = perform(run) if takes_run(perform) else perform()
        if inspect.isawaitable(result):
            result = asyncio.run(_finish(result))
        error = "it returned False" if result is False and job.is_check else ""
    except SystemExit as exit_:
        if isinstance(exit_.code, int | None):
            error = f"exit status {exit_.code}" if exit_.code else ""
        else:
            # Its text may hold anything, so it goes with the output.
            print(exit_.code, file=sys.stderr)
            error = "SystemExit"
    except BaseException as raised:
        assert raised.__traceback__
        traceback.print_exception(type(raised), raised, raised.__traceback__.tb_next)
        # Its text is in the output, which is cut short only after secrets have been hidden.
        error = type(raised).__name__
    finish_as_python_does()
    channel.ask(Exited(error))


def finish_as_python_does() -> None:
    """So that a write or a call in the background gets done."""
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    sys.stdout.flush()


def takes_run(perform: Callable[..., object]) -> bool:
    """Raises TypeError if it can be called neither with the run nor without."""
    signature = inspect.signature(perform)
    try:
        signature.bind()
    except TypeError:
        signature.bind(None)
        return True
    return False


async def _finish(result: Awaitable[object]) -> object:
    return await result
