"""Keeps the user's code from every connection. The store's own is made before the guard is up."""

from collections.abc import Callable, Sequence
from pathlib import Path

from resume_conformance.harness.processes.guard import RESOLVERS, Guard, address_in
from resume_conformance.harness.processes.stopped_calls import Listener, StoppedCall
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.errors import InputError


def require_guard() -> None:
    if not kernel_can_stop():
        raise InputError(
            "This system cannot keep your code off the network: that needs Linux's seccomp. "
            "Add --no-guard to load it all the same."
        )


def allowed_address(text: str) -> tuple[str, int]:
    if not (address := address_in(text))[0]:
        raise InputError('--allow must be like "localhost:5432", or a Unix socket\'s path.')
    return address


def watch(
    descriptor: int,
    allow: Sequence[tuple[str, int]],
    home: Path,
    on_refusal: Callable[[str, int], None],
) -> Listener:
    """`on_refusal` gets the address, and the id of the system's thread that asked for it."""
    guard = Guard(allow, home)

    def decide(call: StoppedCall) -> None:
        if (address := guard.refused_address(call)) and not address.startswith(RESOLVERS):
            on_refusal(address, call.thread)
        call.release(not address)

    return Listener(descriptor, decide)
