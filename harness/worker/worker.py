"""A worker's life: read one job, run it, and exit."""

import os
import signal
import sys
from pkgutil import resolve_name
from typing import NoReturn

# Imported here, so that a template has it loaded before it forks.
import resume_conformance.harness.worker.adapter.operations  # noqa: F401
from resume_conformance.harness.worker.adapter.adapter_errors import describe_problem
from resume_conformance.harness.worker.channel import Channel


def main(descriptor: int) -> NoReturn:
    # A shell's background jobs inherit an ignored SIGINT, which would hide that fault.
    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
        signal.signal(signal.SIGINT, signal.default_int_handler)
    channel = Channel(descriptor)
    try:
        job = channel.job
        os.chdir(job.folder)
        sys.path += [path for path in job.search_path if path not in sys.path]
        resolve_name(job.entry)(channel, job)
    except BaseException as error:
        channel.tell(describe_problem(error))
    finally:
        os._exit(0)
