"""The `resume-conformance` command."""

import argparse
import atexit
import gc
import io
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module, metadata
from io import TextIOWrapper
from typing import Any, NoReturn

from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.text import printable

# A command's module is imported only when it runs. It has `add_arguments` and `main`.
COMMANDS = {
    "run": "crash the installed frameworks, and report their conformance matrix",
    "explain": "show the causes and recipes of a target or a framework",
    "list": "show the targets and the scenarios",
    "selfcheck": "show that the reference passes everything, and that each control fails",
    "explore": "search for violations in generated workflows and faults",
    "replay": "run a scenario that explore saved",
    "bisect": "find the release of a package at which a verdict changed",
    "sweep": "crash-test your own program at each of its calls",
    "parked": "say which runs that wait in your store new code would strand",
    "new-adapter": "write a package for a new adapter",
    "report": "draw the reports again from a results file",
    "diff": "compare two results files",
    "merge": "join results files into one report",
}
_WITHOUT_PROCESSES = ("explain", "report", "diff", "merge", "new-adapter")
EXIT_USAGE, EXIT_INTERNAL, EXIT_INTERRUPTED = 2, 3, 130


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        unknown = [word.partition("=")[0] for word in message.split() if word.startswith("--")]
        if message.startswith("unrecognized") and unknown:
            message += f". {suggest(unknown[0], self._option_string_actions)}"
        raise InputError(f"{message}\nSee `{self.prog} --help`.")


class _Pipe(io.FileIO):
    """A reader that has had enough, as `head` has, changes neither the run nor its status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data) or 0
        except BrokenPipeError:
            return len(data)


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    if arguments is None:
        # Collecting garbage during the imports and at the exit takes a tenth of a short command.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    if sys.stdout is sys.__stdout__ and sys.stdout and not sys.stdout.isatty():
        pipe = io.BufferedWriter(_Pipe(sys.stdout.fileno(), "w", closefd=False))
        sys.stdout = TextIOWrapper(pipe, sys.stdout.encoding, line_buffering=True)
    if isinstance(sys.stdout, TextIOWrapper):
        # Users' text may hold characters that the terminal's encoding lacks.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return _dispatch(words)
    except InputError as error:
        lines = map(printable, str(error).splitlines())
        print("resume-conformance: " + "\n".join(lines), file=sys.stderr)
        return EXIT_USAGE
    except KeyboardInterrupt:
        return EXIT_INTERRUPTED
    except Exception as error:
        # Python's own status for this would be 1, which here means a finding.
        from resume_conformance.harness.recording.redact import Redactor

        lines = map(
            printable, Redactor().output("".join(traceback.format_exception(error))).splitlines()
        )
        print(
            "resume-conformance: an internal error. Please report it:",
            *lines,
            sep="\n",
            file=sys.stderr,
        )
        return EXIT_INTERNAL


def _dispatch(words: list[str]) -> int:
    name = words[0] if words else ""
    if name in ("", "-h", "--help"):
        listing = "\n".join(f"  {command:<12} {text}" for command, text in COMMANDS.items())
        print(f"usage: resume-conformance COMMAND [OPTIONS]\n\n{listing}")
        return 0 if name else EXIT_USAGE
    if name == "--version":
        print(f"resume-conformance {metadata.version('resume-conformance')}")
        return 0
    if name not in COMMANDS:
        raise InputError(f"There is no command {name!r}. {suggest(name, COMMANDS)}")
    if sys.platform == "win32" and name not in _WITHOUT_PROCESSES:
        raise InputError("This command needs fork and SIGKILL. On Windows, run it in WSL.")
    command = import_module(f"resume_conformance.harness.cli.{name.replace('-', '_')}")
    parser = _Parser(f"resume-conformance {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    status: int = command.main(parser.parse_args(words[1:]))
    return status


if __name__ == "__main__":
    sys.exit(main())
