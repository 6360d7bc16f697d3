"""`sweep`: crash-tests a user's commands at each of their calls."""

import argparse
import asyncio
import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path

from resume_conformance.harness.mock.routes import ServiceConfig, load_config
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.redact import Hider
from resume_conformance.harness.sweep.program import DEADLINE, JOBS, Program
from resume_conformance.harness.sweep.summary import UNTESTED, exit_status, progress_line, summary
from resume_conformance.harness.sweep.sweeper import Sweeper
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.output import check_writable, write_reports
from resume_conformance.reports.results import Results
from resume_conformance.reports.text import printable

_OUT = "resume-report"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Each command runs in sh, with RESUME_SERVICE_URL, RESUME_STATE_DIR and RESUME_RUN_ID set. "
        "Nothing stops a command from reaching a real service, so give it dummy keys. "
        "Exit status: 0 every point is safe, 1 a finding, 2 wrong usage, 3 not tested."
    )
    add = parser.add_argument
    add(
        "--start", metavar="CMD", required=True, help="begins a run, and ends when it ends or waits"
    )
    add("--recover", metavar="CMD", required=True, help="goes on with the run after a crash")
    add("--reply", metavar="CMD", help="gives the answer that the run waits for")
    add(
        "--url-env",
        metavar="NAME[=/PATH]",
        action="append",
        default=[],
        help="also put the service's address in this variable",
    )
    add("--config", metavar="FILE", help="the service's routes, responses and keys, in TOML")
    add("--point", metavar="ID", action="append", default=[], help="run only this point")
    add(
        "--deadline",
        metavar="SECONDS",
        type=float,
        default=DEADLINE,
        help=f"how long one command may take (default: {DEADLINE:g})",
    )
    add("--out", metavar="DIR", default=_OUT, help=f"the report's folder (default: {_OUT})")
    add("-n", metavar="WORKERS", default="1", help="run points in parallel; a number, or auto")
    add("-v", action="store_true", help="show each history and all output as it happens")


def main(args: argparse.Namespace) -> int:
    given = {"start": args.start, "recover": args.recover, "reply": args.reply}
    parts = {part: line for part, line in given.items() if line is not None}
    for name, value in (*parts.items(), ("out", args.out), ("config", args.config)):
        if value is not None and not value.strip():
            raise InputError(f"--{name} is empty. Give it a value.")
    if not (args.n == "auto" or args.n.isdecimal()):
        raise InputError(f"-n must be a whole number or auto, not {args.n!r}.")
    hider = Hider()
    program = Program(
        "command",
        parts,
        {part: hider.command(line) for part, line in parts.items()},
        load_config(Path(args.config)) if args.config else ServiceConfig(),
        args.url_env,
        deadline=args.deadline,
        echo=(lambda line: _say(hider(line))) if args.v else None,
    )
    check_writable(Path(args.out))
    try:
        return exit_status(asyncio.run(_sweep(program, hider, args)))
    except TrialError as problem:
        _say(f"Not tested: {hider.output(str(problem))}")
        return UNTESTED


async def _sweep(program: Program, hider: Hider, args: argparse.Namespace) -> Results:
    template = Template(sys.executable, {}, None)
    sweeper = Sweeper(
        program,
        template,
        hider,
        _rerun(program, args),
        only=args.point,
        workers=(os.cpu_count() if args.n == "auto" else int(args.n)) or 1,
        on_trial=lambda trial: _say(progress_line(trial)),
    )
    try:
        await template.load([JOBS], [], [], DEADLINE)
        await sweeper.sweep()
    finally:
        template.close()
        # Also after Ctrl-C, so that the points that have run are not lost.
        if (results := sweeper.results()).trials:
            print(f"\n{summary(results)}")
            write_reports(results, Path(args.out))
            _say(f"Report: {Path(args.out) / 'index.html'}")
    return results


def _rerun(program: Program, args: argparse.Namespace) -> Callable[[str], str]:
    words = ["resume-conformance", "sweep"]
    options = [*program.shown.items(), *(("url-env", name) for name in args.url_env)]
    options += [("config", args.config)] if args.config else []
    options += [("deadline", f"{args.deadline:g}")] if args.deadline != DEADLINE else []
    options += [("out", args.out)] if args.out != _OUT else []
    words += [word for name, value in options for word in (f"--{name}", value)]
    return lambda point: shlex.join([*words, "--point", point] if point else words)


def _say(line: str) -> None:
    print(printable(line), flush=True)
