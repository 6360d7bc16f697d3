"""A whole sweep: two clean runs, then a run for each point."""

import asyncio
import platform
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from resume_conformance.harness.checkers.sweep import judge
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.rules import faults_of_any_run
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.idle import CAN_SEE_THREADS
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.publish import hidden, results_of
from resume_conformance.harness.recording.redact import Hider
from resume_conformance.harness.sweep.points import CLEAN, Point, points_of
from resume_conformance.harness.sweep.program import Program
from resume_conformance.harness.sweep.run import Run
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.results import Results, TargetResult, Trial

_NO_EFFECT = (
    "the clean run made no effect, so there is nothing to test. Send the program's calls to "
    "$RESUME_SERVICE_URL. Reads and repeatable routes do not count."
)
_KEEP_STATE = "Keep all state in $RESUME_STATE_DIR or under $RESUME_RUN_ID."
_NO_PROC = "Without /proc, a program counts as at rest after a quiet period, which is less exact."


class _Untestable(Exception):
    """The clean runs give nothing to compare with. Its argument is the trial that says why."""


@dataclass
class Sweeper:
    """`rerun` makes the command for a point's id. `only` has the ids to run, if not all."""

    program: Program
    template: Template
    hider: Hider
    rerun: Callable[[str], str]
    only: Sequence[str] = ()
    workers: int = 1
    on_trial: Callable[[Trial], None] = lambda trial: None
    _clean: list[Run] = field(default_factory=list)
    _points: list[Point] = field(default_factory=list)
    _trials: dict[str, Trial] = field(default_factory=dict)

    async def sweep(self) -> None:
        try:
            calls = await self._discover()
        except _Untestable as untestable:
            self._points = [CLEAN]
            self._keep(untestable.args[0])
            return
        self._points = self._chosen(
            points_of(calls, self._clean[0].shapes, "reply" in self.program.parts, self.hider)
        )
        waiting = iter(self._points)

        async def work() -> None:
            for point in waiting:
                self._keep(await self._try(point, calls))

        await asyncio.gather(*(work() for _ in self._points[: self.workers]))

    def results(self, notes: Sequence[str] = ()) -> Results:
        """What has been found so far, if the sweep was interrupted."""
        done = [self._trials[point.id] for point in self._points if point.id in self._trials]
        in_python = self.program.kind == "function"
        row = TargetResult(
            judge.TARGET,
            versions={"python": platform.python_version()} if in_python else {},
            summary="Your program, killed at each of its calls",
            calls={part: self.hider(shown) for part, shown in self.program.shown.items()},
            notes=(*notes, *([] if CAN_SEE_THREADS else [_NO_PROC])),
        )
        shown = [hidden(trial, self.hider) for trial in done]
        return results_of([row], shown, complete=0 < len(done) == len(self._points))

    async def _discover(self) -> Calls:
        first = await self._clean_run("the clean run failed:")
        if not first.trace.effects:
            raise _Untestable(judge.unjudged(first.trace, "unknown", _NO_EFFECT))
        second = await self._clean_run(f"the second clean run failed. {_KEEP_STATE} This time,")
        calls = Calls(first.trace.requests, second.trace.requests)
        if calls.differences:
            reason = (
                f"two clean runs differ in their effects. {_KEEP_STATE} If part of a path is "
                "new each time, put * for it in a route.\n" + "\n".join(calls.differences[:10])
            )
            raise _Untestable(judge.unjudged(second.trace, "unknown", reason))
        return calls

    async def _clean_run(self, if_it_fails: str) -> Run:
        run = Run(self.program, self.template, self.hider, CLEAN, None)
        if broken := await _play(run):
            raise _Untestable(broken)
        if not run.trace.finished:
            reason = f"{if_it_fails} {judge.failure_of(run.trace)}"
            raise _Untestable(judge.unjudged(run.trace, "unknown", reason))
        if any(faults_of_any_run(run.trace)):
            raise _Untestable(judge.unjudged(run.trace, "unknown", "no kill was tried"))
        self._clean.append(run)
        return run

    async def _try(self, point: Point, calls: Calls) -> Trial:
        run = Run(self.program, self.template, self.hider, point, calls)
        return await _play(run) or judge.judged(run.trace, calls)

    def _chosen(self, points: list[Point]) -> list[Point]:
        known = {point.id: point for point in points}
        wanted = dict.fromkeys(name.lower() for name in self.only)
        for name in wanted:
            if name not in known:
                raise InputError(f"This program has no point {name!r}. {suggest(name, known)}")
        return [known[name] for name in wanted] or points

    def _keep(self, trial: Trial) -> None:
        point = "" if trial.scenario == CLEAN.id else trial.scenario
        self._trials[trial.scenario] = replace(trial, rerun=self.rerun(point))
        self.on_trial(trial)


async def _play(run: Run) -> Trial | None:
    """Returns a trial only if the harness itself could not go on."""
    try:
        await run.play()
    except (TrialError, OSError) as problem:
        return judge.unjudged(run.trace, "error", str(problem))
    return None
