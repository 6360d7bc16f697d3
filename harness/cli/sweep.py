"""`sweep`: crash-tests a user's commands at each of their calls."""

import argparse
import asyncio
import os
import shlex
import signal
import sys
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

from resume_conformance.harness.checkers.sweep import clean, own_faults
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.sweep import first_config, printed, summary
from resume_conformance.harness.sweep.options import (
    COMMANDS,
    DEFAULT_OUT,
    FLAGS,
    LISTS,
    flag_of,
    resolve_options,
)
from resume_conformance.harness.sweep.points import clean_point
from resume_conformance.harness.sweep.program.jobs import WORKER
from resume_conformance.harness.sweep.program.parts import Program
from resume_conformance.harness.sweep.program.starts import Starts
from resume_conformance.harness.sweep.progress import Lines
from resume_conformance.harness.sweep.runner import Runner
from resume_conformance.harness.sweep.sweeper import Sweeper
from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import write_atomically
from resume_conformance.reports.output import check_writable, write_reports

_STARTUP_LIMIT = 60
_TYPES: dict[str, Callable[[str], object]] = {"PORT": int, "COUNT": int, "SECONDS": float}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "Each command runs in sh, with RESUME_SERVICE_URL, RESUME_STATE_DIR and RESUME_RUN_ID set. "
        "Exit status: 0 every point is safe, 1 a finding, 2 wrong usage, 3 not tested."
    )
    parser.add_argument("--config", metavar="FILE", help="routes, and any option below, in TOML")
    for name, flag in FLAGS.items():
        takes: dict[str, Any] = {"action": argparse.BooleanOptionalAction}
        if flag.value:
            action = "append" if name in LISTS else "store"
            takes = {"action": action, "metavar": flag.value, "type": _TYPES.get(flag.value, str)}
        parser.add_argument(flag_of(name), dest=name, help=flag.help, **takes)
    parser.add_argument(
        "--init", action="store_true", help=f"draft {first_config.FILE_NAME} from one run"
    )
    parser.add_argument(
        "-v", action="store_true", help="show each history and all output as it happens"
    )


def main(args: argparse.Namespace) -> int:
    if args.config is not None and not args.config.strip():
        raise InputError("--config is empty. Give it a value.")
    given = {name: getattr(args, name) for name in FLAGS}
    if args.init and not (args.recover or args.serve or args.config):
        # Many programs go on by being run again.
        given["recover"] = args.start
    options = resolve_options(args.config, given)
    if not args.init:
        check_writable(Path(options.out or DEFAULT_OUT))
    with closing(lines := Lines(redact := Redactor(), each_point=not args.init)):
        program = Program(
            options, redact, echo=lines.say if args.v else None, is_drafting=args.init
        )
        out = Path(options.out or DEFAULT_OUT)
        try:
            return asyncio.run(
                _stoppable(
                    _init(program, lines)
                    if args.init
                    else _sweep(program, out, _rerun(args, redact, out), lines)
                )
            )
        except TrialError as problem:
            lines.say(f"Not tested: {redact.output(str(problem))}")
            return summary.UNTESTED


async def _stoppable(work: Coroutine[Any, Any, int]) -> int:
    """SIGTERM and SIGHUP end it as Ctrl-C does. Under nohup, SIGHUP stays ignored."""
    task, stopped_by = asyncio.ensure_future(work), list[int]()

    def stop(number: int) -> None:
        if not stopped_by:
            stopped_by.append(number)
            task.cancel()

    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            asyncio.get_running_loop().add_signal_handler(number, stop, number)
    try:
        return await task
    except asyncio.CancelledError:
        if not stopped_by:
            raise
        return 128 + stopped_by[0]


@asynccontextmanager
async def _template() -> AsyncIterator[Template]:
    with closing(template := Template(sys.executable, {}, None)):
        await template.load([f"{WORKER}.jobs"], [], [], _STARTUP_LIMIT)
        yield template


async def _init(program: Program, lines: Lines) -> int:
    _check_absent(file := Path(first_config.FILE_NAME))
    async with _template() as template:
        played = await Runner(program, Starts([template], cold=True)).play(clean_point(False))
    lines.on_clean(played.trace)
    failed = played.broken or (not played.trace.finished and clean.flaw(played.trace, True))
    # A run that fails at a drafted tool call is mended in the draft.
    if not failed or played.trace.requests:
        _check_absent(file)
        write_atomically(file, first_config.drafted(played.run).encode(errors="backslashreplace"))
        lines.say(f"Wrote {file}. Read it, and then run: resume-conformance sweep --config {file}")
    for line in [
        *(
            [f"Not tested: {next(iter(failed.reasons.values()), 'the run failed.')}"]
            if failed
            else []
        ),
        *(f"{found.message}. {found.advice}" for found in own_faults.blocked(played.trace)),
        *(f"{name} printed:\n{text}" for name, text in played.errors().items() if failed),
    ]:
        for each in line.splitlines():
            lines.say(each)
    return summary.UNTESTED if failed else summary.SAFE


def _check_absent(file: Path) -> None:
    if os.path.lexists(file):
        raise InputError(f"{file} exists, and --init never replaces a file. Move it first.")


async def _sweep(program: Program, out: Path, rerun: Callable[[str], str], lines: Lines) -> int:
    async with _template() as template:
        sweeper = Sweeper(program, [template], rerun, lines)
        try:
            await sweeper.sweep()
        finally:
            # Also after Ctrl-C or a signal, so that the points that have run are not lost.
            if (results := sweeper.outcome.results()).trials:
                write_reports(results, out)
                errors = sweeper.outcome.errors
                log = printed.write_log(errors, program.redact) if errors else None
                lines.close()
                for line in ["", *summary.summary(results, out, errors, log).splitlines()]:
                    lines.say(line)
    return summary.exit_status(results)


def _rerun(args: argparse.Namespace, redact: Redactor, out: Path) -> Callable[[str], str]:
    """It works from any folder, and writes beside the report that shows it."""
    words = ["resume-conformance", "sweep", *(["--config", args.config] if args.config else [])]
    for name in (name for name in FLAGS if name not in ("point", "skip", "out", "workers")):
        given = getattr(args, name)
        for value in given if isinstance(given, list) else [] if given is None else [given]:
            text = f"{value:g}" if name == "deadline" else str(value)
            flag = flag_of(f"no_{name}" if value is False else name)
            words += (
                [flag]
                if isinstance(value, bool)
                else [flag, redact.command(text) if name in COMMANDS else text]
            )
    words += ["--out", str(out if out.name == "rerun" else out / "rerun")]
    start = f"cd {shlex.quote(str(Path.cwd()))} && {shlex.join(words)}"
    return lambda point: f"{start} --point {shlex.quote(point)}" if point else start
