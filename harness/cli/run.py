"""`run`: a thin front for `pytest --resume-conformance`."""

import argparse
import os
from pathlib import Path

import pytest

from resume_conformance.harness.planning.config import resolve_config
from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.reports.errors import InputError

# The project's own pytest settings and plugins have no bearing on a framework's verdicts.
_ALONE = ["-c", os.devnull, "--noconftest", "-p", "no:cacheprovider"]
# Trials have no asserts to rewrite, and these searches for lost exceptions slow each exit.
_LEAN = ["--assert=plain", "-p", "no:unraisableexception"]
_PLUGINS = ["-p", "resume_conformance", "-p", "xdist"]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, arguments in OPTIONS.items():
        parser.add_argument(f"--{name}", dest=name, **arguments)
    parser.add_argument("-n", metavar="WORKERS", help="run trials in parallel; a number, or auto")
    parser.add_argument("-k", metavar="EXPRESSION", help="only the trials that match, as in pytest")
    parser.add_argument("-x", action="store_true", help="stop at the first failure of a gate")
    parser.add_argument("-v", action="store_true", help="show each history as it happens")
    parser.add_argument("--junitxml", metavar="FILE", help="also write pytest's own JUnit file")
    parser.add_argument("more", nargs="*", help="node ids; or after --, other options for pytest")


def main(args: argparse.Namespace) -> int:
    given = {name: vars(args)[name] for name in OPTIONS}
    workers = args.n or str(resolve_config(given, Path.cwd()).workers)
    if not (workers.isdecimal() or workers in ("auto", "logical")):
        raise InputError(f"-n must be a whole number or auto, not {workers!r}.")
    words = ["--resume-conformance", *_ALONE, *_LEAN, *_PLUGINS, f"--rootdir={Path.cwd()}"]
    for name, value in given.items():
        if value is True:
            words.append(f"--resume-{name}")
        elif value or value == "":
            words += [f"--resume-{name}={v}" for v in (value if type(value) is list else [value])]
    words += ["-v"] if args.v else ["-q"]
    words += [
        "--no-header",
        "--tb=no",
        "-rN",
        "--disable-warnings",
        "-n",
        "0" if workers == "1" else workers,
    ]
    words += [f"-k={args.k}"] if args.k else []
    words += ["-x"] if args.x else []
    words += [f"--junitxml={args.junitxml}"] if args.junitxml else []
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    status = pytest.main([*words, *args.more], plugins=[interruption := _Interruption()])
    if interruption.seen:
        raise KeyboardInterrupt
    if status == pytest.ExitCode.NO_TESTS_COLLECTED:
        raise InputError("No trial matches the selection. `resume-conformance list` shows them.")
    return 2 if status == pytest.ExitCode.USAGE_ERROR else int(status)


class _Interruption:
    seen = False

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        # pytest and xdist stop a run early with subclasses of it.
        self.seen = excinfo.type is KeyboardInterrupt
