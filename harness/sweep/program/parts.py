"""The program's commands or functions, by the part that each plays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from resume_conformance.harness.checkers.sweep.rules import Rule, Rules
from resume_conformance.harness.mock.routes import Route
from resume_conformance.harness.processes.output import Echo
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.sweep.options import COMMANDS, Options
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.errors import InputError

# These belong to the test and not to the program, so they are never killed, watched or guarded.
TEST_PARTS = ("setup", "teardown", "until", "verify")


@dataclass(frozen=True)
class Part:
    """`code` is a command line or a pickled function, and `shown` is how a report shows it."""

    kind: Literal["command", "function"]
    code: str
    shown: str


class Program:
    """The parts of several replies are `reply`, `reply-2` and so on. `functions` has the pickled
    form of each function, by the text that stands for it in the options. Further processes are
    `process NAME`. While a config `is_drafting`, the model needs no script."""

    def __init__(
        self,
        options: Options,
        redact: Redactor,
        functions: Mapping[str, Part] | None = None,
        echo: Echo | None = None,
        is_drafting: bool = False,
    ) -> None:
        self.options, self.redact, self.echo = options, redact, echo
        self.is_drafting = is_drafting
        self.parts = {
            name: (functions or {}).get(text) or Part("command", text, redact.command(text))
            for name, text in _texts(options)
        }
        self.replies = [name for name in self.parts if name.startswith("reply")]
        self.rules = Rules(tuple(map(_rule, options.route)), "verify" in self.parts)
        guarded = (part for name, part in self.parts.items() if name not in TEST_PARTS)
        if options.guard and any(p.kind == "command" for p in guarded) and not kernel_can_stop():
            raise InputError(
                "This system cannot keep your program from a real service: that needs seccomp's "
                "user notification, from Linux 5.5. Give it dummy keys, and add --no-guard."
            )

    def is_client(self, part: str) -> bool:
        return "serve" in self.parts and part.startswith(("start", "reply", "reject"))


def keeps_running(part: str) -> bool:
    return part == "serve" or part.startswith("process ")


def _texts(options: Options) -> Iterator[tuple[str, str]]:
    for name in COMMANDS:
        if name == "reply":
            yield from (
                (f"reply-{n}" if n > 1 else name, t) for n, t in enumerate(options.reply, 1)
            )
        elif text := getattr(options, name):
            yield name, text
    yield from ((f"process {process.name}", process.command) for process in options.process)


def _rule(route: Route) -> Rule:
    return Rule(
        route.name,
        route.times,
        route.needs_approval,
        route.ignores_keys,
        route.repeatable == "after-crash",
        bool(route.may_be_lost),
        route.any_order,
        route.undoes,
        tuple(route.varies),
    )
