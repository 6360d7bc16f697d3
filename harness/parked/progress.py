"""How far `parked` has come."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from resume_conformance.harness.parked.check import Gathered

_SECONDS_BETWEEN_LINES = 10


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
