"""What a failing process printed. It may hold a customer's data, so it stays out of the report."""

import re
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from resume_conformance.harness.processes.output import TAIL_BYTES
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.harness.sweep.program.process import Process

_LAST_LINES, _LINES_BEFORE, _LONGEST_LINE = 40, 5, 1000
_TRACEBACK = re.compile(r"^.*Traceback \(most recent call last\):$", re.MULTILINE)


def output_of(process: Process, redact: Redactor) -> str:
    # The first line of a long output may begin in the middle of a secret.
    tail = process.child.output.tail
    return redact.output(tail if len(tail) < TAIL_BYTES // 4 else tail.partition("\n")[2]).rstrip()


def error_of(process: Process, redact: Redactor) -> str:
    """Its last lines, or more, so that they hold the first traceback and what led up to it."""
    output = output_of(process, redact)
    begins = _TRACEBACK.search(output)
    after = output.count("\n", begins.start()) + _LINES_BEFORE if begins else 0
    lines = output.splitlines()[-max(after, _LAST_LINES) :]
    return "\n".join(line[:_LONGEST_LINE] for line in lines)


def errors_in(processes: Iterable[Process], redact: Redactor, everything: bool) -> dict[str, str]:
    """By its name, that of each process that failed. A server lives on after its errors."""
    shown = (
        process
        for process in processes
        if everything
        or process.status in ("failed", "hung")
        or (process.part == "serve" and _TRACEBACK.search(process.child.output.tail))
    )
    # --until fails many times, and only the last matters.
    last = {"until" if process.part == "until" else process.name: process for process in shown}
    return {name: text for name, process in last.items() if (text := error_of(process, redact))}


def write_log(errors: Mapping[str, Mapping[str, str]], redact: Redactor) -> Path:
    """`errors` are by point. Only the user can read the file."""
    with tempfile.NamedTemporaryFile(
        "w", prefix="resume-sweep-", suffix=".log", delete=False, errors="backslashreplace"
    ) as log:
        for point, of_point in errors.items():
            log.writelines(
                f"== {point}: {name}\n{redact(text)}\n\n" for name, text in of_point.items()
            )
    return Path(log.name)
