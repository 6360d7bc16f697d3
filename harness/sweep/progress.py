"""What a sweep says while it runs."""

import sys
from typing import TYPE_CHECKING

from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.reports.own_program import word_for
from resume_conformance.reports.results import Trial
from resume_conformance.reports.text import counted, printable

if TYPE_CHECKING:
    from rich.progress import Progress

_CALLS_SHOWN = 30


class Lines:
    """A line for each point if `each_point`. A terminal also gets a bar, with an estimate."""

    def __init__(self, redact: Redactor, each_point: bool) -> None:
        self._redact, self._each_point = redact, each_point
        self._bar = _bar() if each_point and sys.stdout.isatty() else None

    def say(self, line: str) -> None:
        print(printable(self._redact(line)), flush=True)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()

    def on_clean(self, run: SweepTrace) -> None:
        """The calls of a clean run, in order, for the user to compare with what was meant."""
        calls, answers = run.requests, 0
        answer = ', with the answer "no"' if run.rejected else ""
        self.say(
            f"The clean run makes {counted(len(calls), 'call')}{answer}{':' if calls else '.'}"
        )
        for call in calls[:_CALLS_SHOWN]:
            if call.round > answers:
                self.say(f"  after answer {(answers := call.round)}:")
            self.say(f"{'    ' if answers else '  '}{call.text}")
        if len(calls) > _CALLS_SHOWN:
            self.say(f"  and {len(calls) - _CALLS_SHOWN} more")
        self.say("")

    def on_note(self, text: str) -> None:
        self.say(text)

    def on_confirming(self, point: str) -> None:
        if self._bar:
            self._bar.update(self._bar.task_ids[0], description=f"Confirming {printable(point)}")
        elif self._each_point:
            self.say(f"Confirming {point}")

    def on_trial(self, trial: Trial | None, done: int, total: int) -> None:
        if self._bar:
            self._bar.update(
                self._bar.task_ids[0], description="Points", completed=done, total=total
            )
        if trial and self._each_point:
            codes = ", ".join(dict.fromkeys(finding.code for finding in trial.findings))
            word = "UNSAFE" if trial.findings else word_for(trial)
            count = f"{done:>{len(str(total))}} of {total}"
            self.say(f"{count}  {word:<9} {trial.scenario}  {codes}".rstrip())


def _bar() -> "Progress":
    # Rich is slow to import.
    from rich import progress

    bar = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        transient=True,
        refresh_per_second=4,
        speed_estimate_period=600,
    )
    bar.add_task("Clean runs", total=None)
    bar.start()
    return bar
