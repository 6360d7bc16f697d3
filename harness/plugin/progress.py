"""Progress, in place of pytest's dots: a bar on a terminal, and one line in a log."""

import sys

import pytest
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from resume_conformance.harness.plugin.collection import is_ours
from resume_conformance.reports.text import printable

# So many dots fit on one line.
MOST_DOTS = 70


def progress_for(config: pytest.Config, total: int) -> object | None:
    if not total or config.get_verbosity() > 0:
        return None
    if sys.stdout.isatty():
        return ProgressBar(total)
    return ProgressLine(config, total) if total > MOST_DOTS else None


class _WithoutDots:
    @pytest.hookimpl(tryfirst=True)
    def pytest_report_teststatus(self, report: pytest.TestReport) -> tuple[str, str, str] | None:
        if not is_ours(report.nodeid) or report.when != "call" or report.failed:
            return None
        return "xfailed" if hasattr(report, "wasxfail") else report.outcome, "", ""


class ProgressLine(_WithoutDots):
    def __init__(self, config: pytest.Config, total: int) -> None:
        self._reporter = config.pluginmanager.get_plugin("terminalreporter")
        self._total, self._done = total, 0

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if self._reporter and is_ours(nodeid):
            self._done += 1
            before, now = (10 * done // self._total for done in (self._done - 1, self._done))
            if self._done == 1:
                self._reporter.write(f"{self._total} trials:", flush=True)
            if now > before:
                self._reporter.write(f" {now}0%", flush=True)


class ProgressBar(_WithoutDots):
    def __init__(self, total: int) -> None:
        # It is redrawn by hand, as pytest captures whatever a thread prints during a trial.
        self._progress = Progress(
            BarColumn(),
            MofNCompleteColumn(),
            TimeElapsedColumn(),
            TextColumn("{task.description}", markup=False),
            console=Console(file=sys.stdout),
            auto_refresh=False,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        self._task = self._progress.add_task("", total=total)

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if is_ours(nodeid):
            self._progress.start()
            name = printable(" ".join(nodeid.split("::")[1:]))
            self._progress.update(self._task, description=name, refresh=True)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        self._progress.advance(self._task, int(is_ours(nodeid)))

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        self._progress.stop()
