"""What `parked` shows in the terminal."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from resume_conformance.harness.parked.check import Gathered
from resume_conformance.harness.parked.results import PREFIX
from resume_conformance.reports.digest import reasons_of, verdict_of, violations_of
from resume_conformance.reports.results import Results, Trial
from resume_conformance.reports.text import counted, printable

RESUMES, STRANDED, UNKNOWN = 0, 1, 3
_IDS_SHOWN = 10
_SECONDS_BETWEEN_LINES = 10


def exit_status(results: Results) -> int:
    verdicts = set(map(verdict_of, results.trials))
    if "fail" in verdicts:
        return STRANDED
    return RESUMES if verdicts <= {"pass"} and results.complete else UNKNOWN


def summary(results: Results, report: Path) -> str:
    (target,) = results.targets
    parts = [
        [
            f"STRANDED, {counted(len(violation.trials), 'thread')}: {violation.finding.message}",
            _ids(violation.trials),
            f"  Fix: {violation.finding.advice}",
        ]
        for violation in violations_of(results.trials, results.targets)
    ]
    parts += [
        [f"Unknown, {counted(len(reason.trials), 'thread')}: {reason.text}", _ids(reason.trials)]
        for reason in reasons_of(results.trials, "unknown")
    ]
    parts.append(["Not checked:", *(f"  {text}" for text in target.not_checked + target.left_out)])
    parts.append([*target.notes, f"Report: {report / 'index.html'}"])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in parts)


def _ids(trials: Sequence[Trial]) -> str:
    shown = ", ".join(trial.scenario.removeprefix(PREFIX) for trial in trials[:_IDS_SHOWN])
    more = len(trials) - _IDS_SHOWN
    return f"  {shown}, and {more:,} more in the report" if more > 0 else f"  {shown}"


@contextmanager
def progress() -> Iterator[Callable[[Gathered], None]]:
    """A bar on a terminal. In a log, a line now and then."""
    console, last_line = Console(stderr=True), time.monotonic()
    columns = (
        TextColumn("{task.description}"),
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
    )
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Loading the graph", total=None)

        def show(gathered: Gathered) -> None:
            nonlocal last_line
            if gathered.opened is None:
                return
            if gathered.scanned.done:
                doing, done, total = "Judging threads", gathered.judged, gathered.scanned.to_judge
            else:
                doing, done, total = (
                    "Reading threads",
                    gathered.scanned.seen,
                    gathered.opened.threads,
                )
            bar.update(task, description=doing, completed=done, total=total)
            if not console.is_terminal and time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
                last_line = time.monotonic()
                print(f"{doing}: {done:,} of {total:,}", file=sys.stderr, flush=True)

        yield show
