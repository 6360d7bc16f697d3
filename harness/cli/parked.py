"""`parked`: says which of the runs that wait in a store new code would strand."""

import argparse
import asyncio
import glob
import os
import re
import shlex
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from resume_conformance.harness.parked import guard
from resume_conformance.harness.parked.check import Request, check
from resume_conformance.harness.parked.progress import progress
from resume_conformance.harness.parked.results import results_from
from resume_conformance.harness.planning.discovery import discover
from resume_conformance.harness.planning.environments import existing_environment
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.matrix import rows_of
from resume_conformance.reports.output import check_writable, write_reports
from resume_conformance.reports.own_program import verdict
from resume_conformance.reports.terminal import summary
from resume_conformance.reports.text import printable

_FRAMEWORK, _DEADLINE = "langgraph", 60.0
_EXIT_STATUS = {"safe": 0, "unsafe": 1, "untested": 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "It only reads the store, and runs no node. Exit status: 0 every unfinished thread "
        "resumes, 1 one is stranded, 2 wrong usage, 3 one could not be judged."
    )
    add = parser.add_argument
    add(
        "--graph",
        required=True,
        metavar="MODULE:NAME",
        help="the new code: a compiled graph, a builder, or a function that returns one",
    )
    add("--store", required=True, help="a SQLite file, or a PostgreSQL address")
    add("--python", metavar="PATH", help="the interpreter or environment of the new code")
    add("--thread", action="append", default=[], metavar="GLOB", help="judge only these threads")
    add(
        "--allow",
        action="append",
        default=[],
        metavar="HOST:PORT",
        help="an address or Unix socket that your code may connect to",
    )
    add("--no-guard", action="store_true", help="let your code connect to anything")
    add(
        "--deadline",
        type=float,
        default=_DEADLINE,
        metavar="SECONDS",
        help="how long loading the graph, or one thread, may take (default: %(default)g)",
    )
    add("--framework", default=_FRAMEWORK, help="whose store it is (default: %(default)s)")
    add(
        "--out",
        default="resume-report",
        metavar="DIR",
        help="the report's folder (default: %(default)s)",
    )


def main(args: argparse.Namespace) -> int:
    hide, out = Redactor(), Path(args.out)
    try:
        request = _request(args)
        check_writable(out)
        with progress() as show:
            gathered = asyncio.run(check(request, show))
    except InputError as error:
        raise InputError(hide(str(error))) from None
    except TrialError as problem:
        print(printable(f"Not checked: {hide.output(str(problem))}"))
        return _EXIT_STATUS["untested"]
    results = results_from(gathered, request, args.framework, _rerun(args, out), hide)
    write_reports(results, out)
    color = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    print(summary(results, width=shutil.get_terminal_size((100, 24)).columns, color=color))
    print(printable(f"Report: {out / 'index.html'}"))
    (row,) = rows_of(results)
    return _EXIT_STATUS[verdict(row, results.complete)[0]]


def _request(args: argparse.Namespace) -> Request:
    for name in ("store", "out", "python"):
        if (value := getattr(args, name)) is not None and not value.strip():
            raise InputError(f"--{name} is empty. Give it a value.")
    if not re.fullmatch(r"\w[\w.-]*(?<!\.py):\w[\w.]*", args.graph):
        raise InputError(
            "--graph must be MODULE:NAME, as in app.agent:graph. Name the module as your "
            "application imports it, with no path and no .py: saved values name their classes so."
        )
    if not 0 < args.deadline < 1e9:
        raise InputError(f"--deadline must be more than 0 seconds, not {args.deadline:g}.")
    targets = discover(None).targets.values()
    offered = {t.framework: t.parked for t in targets if t.parked and not t.workaround_for}
    if args.framework not in offered:
        raise InputError(f"--framework must be one that can read a store: {', '.join(offered)}.")
    if not args.no_guard:
        guard.require_guard()
    return Request(
        offered[args.framework],
        args.graph,
        args.store,
        existing_environment(args.python)[0] if args.python else sys.executable,
        args.thread,
        not args.no_guard,
        list(map(guard.allowed_address, args.allow)),
        args.deadline,
    )


def _rerun(args: argparse.Namespace, out: Path) -> Callable[[str], str]:
    """An address may hold a password in many spellings, so a variable stands for all of it."""
    if os.path.isfile(args.store):  # noqa: PTH113 (Path's raises on a long address)
        store = shlex.quote(args.store)
    else:
        holders = (name for name, value in os.environ.items() if value == args.store)
        store = f'"${next(holders, "STORE")}"'
    words = ["--graph", args.graph, *(["--python", args.python] if args.python else [])]
    words += [word for address in args.allow for word in ("--allow", address)]
    words += ["--no-guard"] if args.no_guard else []
    words += ["--framework", args.framework] if args.framework != _FRAMEWORK else []
    words += ["--out", str(out if out.name == "rerun" else out / "rerun")]
    start = f"resume-conformance parked --store {store} {shlex.join(words)}"
    return lambda thread: f"{start} --thread={shlex.quote(glob.escape(thread))}"
