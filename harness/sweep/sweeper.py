"""A whole sweep: clean runs, then a run for each point."""

import asyncio
import dataclasses
import platform
import time
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from resume_conformance.harness.checkers.sweep import clean, judge
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.idle import CAN_SEE_THREADS
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.publish import hidden, hidden_history, results_of
from resume_conformance.harness.recording.retries import CLEAN_RUNS, CONFIRMING, RACING, combined
from resume_conformance.harness.sweep.coverage import coverage
from resume_conformance.harness.sweep.driver import Driver
from resume_conformance.harness.sweep.points import Point, clean_point, points_of
from resume_conformance.harness.sweep.program import Program
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.results import Results, TargetResult, Trial

_NO_PROC = "Without /proc, a program counts as at rest after a quiet period, which is less exact."


class _Untestable(Exception):
    """The clean runs give nothing to compare with. Its argument is the trial that says why."""


@dataclasses.dataclass
class _Path:
    """The clean runs of one answer, yes or no. Points are found and struck by `first_calls`, and
    judged by `calls`, which may rest on more runs. `confirmed` are findings known to recur."""

    point: Point
    drivers: list[Driver]
    first_calls: Calls
    calls: Calls
    confirmed: set[str] = dataclasses.field(default_factory=set)
    lock: asyncio.Lock = dataclasses.field(default_factory=asyncio.Lock)


class Sweeper:
    """`rerun` makes the command for a point's id. `on_clean` is told the calls of each clean run,
    and `on_trial` each result, with how many of how many points are done."""

    def __init__(
        self,
        program: Program,
        template: Template,
        rerun: Callable[[str], str],
        on_clean: Callable[[SweepTrace], None] = lambda trace: None,
        on_trial: Callable[[Trial, int, int], None] = lambda trial, done, total: None,
    ) -> None:
        self._program, self._template, self._rerun = program, template, rerun
        self._on_clean, self._on_trial = on_clean, on_trial
        self._paths: dict[bool, _Path] = {}
        self._points: list[Point] = []
        self._trials: dict[str, Trial] = {}

    async def sweep(self) -> None:
        program = self._program
        answers = [False] * bool(program.replies or "reject" not in program.parts)
        chosen = [name.lower().startswith("reject/") for name in program.options.point]
        # Points of the yes need no clean runs of the no. The no is compared with the yes, though.
        if "reject" in program.parts and (any(chosen) or not (chosen and answers)):
            answers.append(True)
        try:
            for rejects in answers:
                self._paths[rejects] = await self._discover(rejects)
            points = self._chosen()
        except _Untestable as untestable:
            self._points = [Point(untestable.args[0].scenario, "")]
            self._keep(untestable.args[0])
            return
        doubts = [d for path in self._paths.values() if (d := clean.doubt(path.calls.runs[0]))]
        self._points = [*(Point(doubt.scenario, "") for doubt in doubts), *points]
        for doubt in doubts:
            self._keep(doubt)
        waiting = iter(points)

        async def work() -> None:
            for point in waiting:
                self._keep(await self._judged(point))

        async with asyncio.TaskGroup() as workers:
            for _ in points[: int(program.options.workers)]:
                workers.create_task(work())

    def results(self, notes: Sequence[str] = ()) -> Results:
        """What has been found so far, if the sweep was interrupted."""
        program, redact = self._program, self._program.redact
        done = [self._trials[point.id] for point in self._points if point.id in self._trials]
        faults = [point for point in self._points if point.fault]
        clean_runs = [run for path in self._paths.values() for run in path.calls.runs]
        in_python = any(part.kind == "function" for part in program.parts.values())
        row = TargetResult(
            judge.TARGET,
            versions={"python": platform.python_version()} if in_python else {},
            summary="Your program, killed at each of its calls",
            calls={name: redact(part.shown) for name, part in program.parts.items()},
            notes=(
                *notes,
                *([] if CAN_SEE_THREADS else [_NO_PROC]),
                *coverage(program, faults, self._trials, clean_runs),
            ),
            clean_runs=tuple(hidden_history(run.history(), redact) for run in clean_runs),
        )
        shown = [hidden(trial, redact) for trial in done]
        return results_of([row], shown, complete=0 < len(done) == len(self._points))

    async def _discover(self, rejects: bool) -> _Path:
        point, drivers = clean_point(self._program, rejects), []
        for is_first in (True, False):
            drivers.append(driver := Driver(self._program, self._template, point, None))
            broken = await _play(driver)
            if is_first and not broken:
                self._on_clean(driver.trace)
            if flaw := broken or clean.flaw(driver.trace, is_first):
                raise _Untestable(flaw)
        calls = Calls([driver.trace for driver in drivers])
        yes = self._paths[False].calls if rejects and self._paths else None
        if flaw := clean.flaw_of_pair(calls, yes):
            raise _Untestable(flaw)
        return _Path(point, drivers, calls, calls)

    def _chosen(self) -> list[Point]:
        known = {
            point.id: point
            for rejects, path in self._paths.items()
            for point in points_of(self._program, path.calls, path.drivers[0].shapes, rejects)
        }
        if not known:
            raise _Untestable(clean.without_points(next(iter(self._paths.values())).calls.runs[0]))
        wanted = dict.fromkeys(name.lower() for name in self._program.options.point)
        for name in wanted:
            if name not in known:
                raise InputError(f"This program has no point {name!r}. {suggest(name, known)}")
        return [known[name] for name in wanted or known]

    async def _judged(self, point: Point) -> Trial:
        path = self._paths[point.rejects]
        trial, trace = await (self._race(point) if point.fault == "race" else self._try(point))
        if point.write and not trace.fired:
            # Writes in the background may have been fewer this once.
            trial, trace = await self._try(point)
        if judge.doubted(trial, trace) <= path.confirmed:
            return trial
        # The program may simply have taken another path, as it could with no fault at all.
        await self._more_clean_runs(path)
        trial = judge.judged(trace, path.calls)
        if not (doubted := judge.doubted(trial, trace)):
            return trial
        seen, missed, began = 1, 0, time.monotonic()
        while CONFIRMING.wants_more(seen, began):
            again, other = await self._try(point)
            recurs = bool(doubted & judge.doubted(again, other))
            if again.findings and not judge.doubted(again, other):
                return again
            seen, missed = seen + recurs, missed + (not recurs)
            if missed > (RACING.most if point.fault == "race" else 0):
                return judge.unrepeated(trial, trace, seen, seen + missed)
        path.confirmed |= doubted
        return replace(trial, tries=seen + missed, failed_tries=seen, intermittent=missed > 0)

    async def _try(self, point: Point) -> tuple[Trial, SweepTrace]:
        path = self._paths[point.rejects]
        driver = Driver(self._program, self._template, point, path.first_calls)
        broken = await _play(driver)
        return broken or judge.judged(driver.trace, path.calls), driver.trace

    async def _race(self, point: Point) -> tuple[Trial, SweepTrace]:
        """The racers are held at their requests, and in every second try at their writes too."""
        tries: list[tuple[Trial, SweepTrace]] = []
        began = time.monotonic()
        while RACING.wants_more(len(tries), began) and not (tries and tries[-1][0].findings):
            tries.append(
                await self._try(dataclasses.replace(point, watches_writes=len(tries) % 2 == 1))
            )
        worst = combined([trial for trial, _ in tries])
        return worst, next(trace for trial, trace in tries if trial.history is worst.history)

    async def _more_clean_runs(self, path: _Path) -> None:
        async with path.lock:
            began, runs = time.monotonic(), list(path.calls.runs)
            while path.calls is path.first_calls and CLEAN_RUNS.wants_more(len(runs), began):
                driver = Driver(self._program, self._template, path.point, None)
                if await _play(driver) or not driver.trace.finished:
                    break
                runs.append(driver.trace)
            path.calls = Calls(runs)

    def _keep(self, trial: Trial) -> None:
        point = "" if trial.scenario.endswith("clean") else trial.scenario
        self._trials[trial.scenario] = replace(trial, rerun=self._rerun(point))
        self._on_trial(trial, len(self._trials), len(self._points))


async def _play(driver: Driver) -> Trial | None:
    """Returns a trial only if the run could not be made."""
    try:
        await driver.play()
    except (TrialError, OSError) as problem:
        return judge.unjudged(driver.trace, "error", str(problem))
    return None
