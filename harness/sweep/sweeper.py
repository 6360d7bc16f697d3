"""A whole sweep: clean runs, then each point."""

import asyncio
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from typing import Protocol

from msgspec.structs import replace

from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.sweep import coverage
from resume_conformance.harness.sweep.confirm import Confirmer, WarmDiffers
from resume_conformance.harness.sweep.discovery import (
    Untestable,
    check_named_routes,
    discover,
)
from resume_conformance.harness.sweep.outcome import Outcome, trimmed
from resume_conformance.harness.sweep.parallel import Slots, why_one_at_a_time
from resume_conformance.harness.sweep.points import Point, likeliest_first, plan_of
from resume_conformance.harness.sweep.program.parts import Program
from resume_conformance.harness.sweep.program.starts import Starts
from resume_conformance.harness.sweep.runner import Played, Runner
from resume_conformance.reports.digest import verdict_of
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.results import Trial


class Progress(Protocol):
    def on_clean(self, run: SweepTrace) -> None: ...
    def on_note(self, text: str) -> None: ...
    def on_confirming(self, point: str) -> None: ...
    def on_trial(self, trial: Trial | None, done: int, total: int) -> None: ...


class _Enough(Exception):
    """The user asked to stop at the first finding."""


class Sweeper:
    """`rerun` makes the command for a point's id. `outcome` has what was found so far."""

    def __init__(
        self,
        program: Program,
        templates: Sequence[Template],
        rerun: Callable[[str], str],
        progress: Progress,
    ) -> None:
        self._program, self._rerun, self._progress = program, rerun, progress
        self._starts = Starts(templates, program.options.cold)
        self.outcome = Outcome(program)

    async def sweep(self) -> None:
        try:
            try:
                await self._sweep()
            except* WarmDiffers as differs:
                self._starts.go_cold(str(differs.exceptions[0]))
                self._progress.on_note(
                    f"Beginning again with cold starts, as {self._starts.why_cold}."
                )
                self.outcome = Outcome(self._program)
                await self._sweep()
        finally:
            if why := self._starts.why_cold:
                self.outcome.notes.append(f"Starts were cold, which is slower, since {why}.")
            self._starts.close()

    async def _sweep(self) -> None:
        runner, outcome = Runner(self._program, self._starts), self.outcome
        try:
            for rejects in self._answers():
                yes = outcome.branches.get(False)
                outcome.branches[rejects] = await discover(
                    runner, rejects, yes, self._progress.on_clean
                )
        except Untestable as untestable:
            outcome.branches.clear()
            outcome.points = [Point(untestable.trial.scenario, "")]
            return self._keep(untestable.trial, untestable.played)
        if not self._has_left_out_an_answer():
            check_named_routes(runner)
        outcome.points = points = self._chosen()
        runner.slots = Slots(int(self._program.options.workers) or self._safe_workers())
        confirmer = Confirmer(runner, self._progress.on_confirming)
        waiting = iter(likeliest_first(points))
        self._progress.on_trial(None, 0, len(points))

        async def work() -> None:
            for point in waiting:
                trial, played = await confirmer.judged(point, outcome.branches[point.rejects])
                self._keep(trial, played)
                if trial.findings and self._program.options.fail_fast:
                    raise _Enough

        try:
            async with asyncio.TaskGroup() as workers:
                for _ in points[: runner.slots.most]:
                    workers.create_task(work())
        except* _Enough:
            pass
        seen = None if self._has_left_out_an_answer() else runner.seen
        for trial in coverage.of_clean_runs(outcome, seen):
            outcome.points.insert(0, Point(trial.scenario, ""))
            self._keep(trial, None)
        return None

    def _answers(self) -> list[bool]:
        """Points of the yes need no clean runs of the no, which is compared with the yes."""
        program, wanted = self._program, self._program.options.point
        answers = [False] * bool(program.replies or "reject" not in program.parts)
        of_no = any(
            g.lower().startswith("reject/") or g.startswith(("*", "?", "[")) for g in wanted
        )
        return answers + [True] * (
            "reject" in program.parts and (of_no or not (wanted and answers))
        )

    def _has_left_out_an_answer(self) -> bool:
        return "reject" in self._program.parts and True not in self.outcome.branches

    def _chosen(self) -> list[Point]:
        options, known = self._program.options, list[Point]()
        for rejects, branch in self.outcome.branches.items():
            plan = plan_of(self._program, branch.calls, branch.played[0].run.calls.values, rejects)
            known += plan.points
            self.outcome.sampled += plan.sampled
        for glob in (glob.lower() for glob in options.point):
            if not any(fnmatchcase(point.id, glob) for point in known):
                ids = [point.id for point in known]
                raise InputError(f"This program has no point {glob!r}. {suggest(glob, ids)}")
        for glob in options.skip:
            if not any(fnmatchcase(point.id, glob.lower()) for point in known):
                self.outcome.notes.append(f"skip = {glob!r} matches no point.")
        chosen, self.outcome.left_out = coverage.select(known, options)
        return chosen

    def _safe_workers(self) -> int:
        for branch in self.outcome.branches.values():
            if why := why_one_at_a_time(branch.played[0].run, branch.played[1].run):
                self._progress.on_note(
                    f"Points run one at a time, since {why}. Add -n if that does no harm."
                )
                return 1
        return 0

    def _keep(self, trial: Trial, played: Played | None) -> None:
        outcome, point = self.outcome, "" if trial.scenario.endswith("clean") else trial.scenario
        outcome.trials[trial.scenario] = replace(trimmed(trial), rerun=self._rerun(point))
        if (
            played
            and verdict_of(trial) not in ("pass", "unsupported")
            and (errors := played.errors())
        ):
            outcome.errors[trial.scenario] = errors
        self._progress.on_trial(trial, len(outcome.trials), len(outcome.points))
