"""`sweep`: crash-tests a user's commands at each of their calls."""

import argparse
import asyncio
import shlex
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.sweep import summary
from resume_conformance.harness.sweep.options import COMMANDS, DEADLINE, resolve_options
from resume_conformance.harness.sweep.program import JOBS, Program
from resume_conformance.harness.sweep.sweeper import Sweeper
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.output import check_writable, write_reports
from resume_conformance.reports.text import printable

_OUT = "resume-report"
_COMMAND, _MANY, _SWITCH = (
    {"metavar": "CMD"},
    {"action": "append"},
    {"action": argparse.BooleanOptionalAction},
)
_FLAGS: dict[str, tuple[dict[str, Any], str]] = {
    "start": (_COMMAND, "begins a run, and ends when it ends or waits"),
    "recover": (_COMMAND, "goes on with the run after a crash"),
    "reply": (_COMMAND | _MANY, "says yes to a question; give one for each, in order"),
    "reject": (_COMMAND, "says no to the first question"),
    "verify": (_COMMAND, "your own check, which must exit 0 at the end of every run"),
    "serve": (_COMMAND, "a server on RESUME_APP_PORT, of which the other commands are clients"),
    "app-port": ({"metavar": "PORT", "type": int}, "the server's port, if it cannot be changed"),
    "until": (_COMMAND, "exits 0 once the run has ended"),
    "setup": (_COMMAND, "runs before each run"),
    "teardown": (_COMMAND, "runs after each run"),
    "thorough": (_SWITCH, "also try lost responses, errors, and kills at the program's writes"),
    "store": (
        {"metavar": "HOST:PORT"},
        "its database on loopback, which it finds at RESUME_STORE_PORT; or auto, for one that "
        "--setup starts on that port",
    ),
    "guard": (_SWITCH, "refuse every connection but those to the sweep and to --allow"),
    "allow": (
        {"metavar": "HOST:PORT"} | _MANY,
        "an address or Unix socket that the guard lets through",
    ),
    "ignore-children": (_SWITCH, "kill what a command leaves running, and still judge the run"),
    "url-env": (
        {"metavar": "NAME[=/PATH]"} | _MANY,
        "also put the service's address in this variable",
    ),
    "config": ({"metavar": "FILE"}, "routes, and any of these options, in TOML"),
    "deadline": (
        {"metavar": "SECONDS", "type": float},
        f"how long one command may take (default: {DEADLINE:g})",
    ),
    "point": ({"metavar": "ID"} | _MANY, "run only this point"),
    "out": ({"metavar": "DIR"}, f"the report's folder (default: {_OUT})"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Each command runs in sh, with RESUME_SERVICE_URL, RESUME_STATE_DIR and RESUME_RUN_ID set. "
        "Without --guard nothing stops a command from reaching a real service, so give it dummy "
        "keys. Exit status: 0 every point is safe, 1 a finding, 2 wrong usage, 3 not tested."
    )
    for name, (arguments, text) in _FLAGS.items():
        parser.add_argument(f"--{name}", help=text, **arguments)
    parser.add_argument("-n", dest="workers", help="run points in parallel; a number, or auto")
    parser.add_argument(
        "-v", action="store_true", help="show each history and all output as it happens"
    )


def main(args: argparse.Namespace) -> int:
    if args.config is not None and not args.config.strip():
        raise InputError("--config is empty. Give it a value.")
    given = {name: value for name, value in vars(args).items() if name not in ("config", "v")}
    options, redact = resolve_options(args.config, given), Redactor()
    program = Program(options, redact, echo=(lambda line: _say(redact(line))) if args.v else None)
    out = Path(options.out or _OUT)
    check_writable(out)
    try:
        return asyncio.run(_sweep(program, out, _rerun(args, redact, out)))
    except TrialError as problem:
        _say(f"Not tested: {redact.output(str(problem))}")
        return summary.UNTESTED


async def _sweep(program: Program, out: Path, rerun: Callable[[str], str]) -> int:
    template, redact = Template(sys.executable, {}, None), program.redact
    sweeper = Sweeper(
        program,
        template,
        rerun,
        on_clean=lambda run: print(
            "\n".join(summary.clean_calls(run.history(), redact)), flush=True
        ),
        on_trial=lambda trial, done, total: _say(redact(summary.progress_line(trial, done, total))),
    )

    async def sweep() -> None:
        await template.load([JOBS], [], [], DEADLINE)
        await sweeper.sweep()

    task, terminated = asyncio.ensure_future(sweep()), asyncio.Event()

    def terminate() -> None:
        if not terminated.is_set():
            terminated.set()
            task.cancel()

    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, terminate)
    try:
        await task
    except asyncio.CancelledError:
        if not terminated.is_set():
            raise
    finally:
        template.close()
        # Also after Ctrl-C or SIGTERM, so that the points that have run are not lost.
        if (results := sweeper.results()).trials:
            write_reports(results, out)
            print(f"\n{summary.summary(results, out)}")
    return 128 + signal.SIGTERM if terminated.is_set() else summary.exit_status(results)


def _rerun(args: argparse.Namespace, redact: Redactor, out: Path) -> Callable[[str], str]:
    """It writes beside the report that shows it, and not over it."""
    words = ["resume-conformance", "sweep"]
    for name in (name for name in _FLAGS if name not in ("point", "out")):
        given = getattr(args, name.replace("-", "_"))
        for value in given if isinstance(given, list) else [] if given is None else [given]:
            text = f"{value:g}" if name == "deadline" else str(value)
            if name in COMMANDS:
                text = redact.command(text)
            flag = f"--no-{name}" if value is False else f"--{name}"
            words += [flag] if isinstance(value, bool) else [flag, text]
    words += ["--out", str(out if out.name == "rerun" else out / "rerun")]
    return lambda point: shlex.join([*words, "--point", point] if point else words)


def _say(line: str) -> None:
    print(printable(line), flush=True)
