"""The program under test: its commands or functions, by the part that each plays."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from resume_conformance.harness.processes.environment import QUIET
from resume_conformance.harness.processes.output import Echo
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.sweep.options import COMMANDS, Options
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.errors import InputError

JOBS = "resume_conformance.harness.worker.program.jobs"
# The user's own checks and chores, which are never killed, watched or guarded.
CHORES = ("setup", "teardown", "until", "verify")


@dataclass(frozen=True)
class Part:
    """`code` is a command line or a pickled function, and `shown` is how a report shows it."""

    kind: Literal["command", "function"]
    code: str
    shown: str


class Program:
    """The parts of several replies are `reply`, `reply-2` and so on. `functions` has the pickled
    form of each function, by the text that stands for it in the options."""

    def __init__(
        self,
        options: Options,
        redact: Redactor,
        functions: Mapping[str, Part] | None = None,
        echo: Echo | None = None,
    ) -> None:
        self.options, self.redact, self.echo = options, redact, echo
        self.parts = {
            name: (functions or {}).get(text) or Part("command", text, redact.command(text))
            for name, text in _texts(options)
        }
        self.replies = [name for name in self.parts if name.startswith("reply")]
        commands = any(part.kind == "command" for part in self.parts.values())
        if options.guard and commands and not kernel_can_stop():
            raise InputError(
                "--guard needs seccomp's user notification, which this system lacks. "
                "Run on Linux 5.5 or newer, or leave it out and give the program dummy keys."
            )


def _texts(options: Options) -> Iterator[tuple[str, str]]:
    for name in COMMANDS:
        if name == "reply":
            yield from (
                (f"reply-{n}" if n > 1 else name, t) for n, t in enumerate(options.reply, 1)
            )
        elif text := getattr(options, name):
            yield name, text


def own_environment() -> dict[str, str]:
    """The user's own, except that no proxy stands before loopback."""
    env = QUIET | {"PYTHONUNBUFFERED": "1"} | dict(os.environ)
    direct = ",".join(filter(None, {env.get("no_proxy"): 0, env.get("NO_PROXY"): 0}))
    direct = "*" if "*" in direct.split(",") else f"{direct},127.0.0.1,localhost".lstrip(",")
    return env | {"NO_PROXY": direct, "no_proxy": direct}
