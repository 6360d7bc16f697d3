"""Tries a point, and makes sure of what it finds."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from msgspec import structs

from resume_conformance.harness.checkers.sweep import judge, order
from resume_conformance.harness.checkers.sweep.calls import Call, Calls
from resume_conformance.harness.checkers.sweep.comparison import differences
from resume_conformance.harness.checkers.sweep.doubles import is_evident
from resume_conformance.harness.mock.service import Decision
from resume_conformance.harness.recording.retries import combined
from resume_conformance.harness.sweep.discovery import Branch
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.run import Run
from resume_conformance.harness.sweep.runner import Played, Runner
from resume_conformance.harness.sweep.schedule import Site, Step, until
from resume_conformance.reports.digest import verdict_of
from resume_conformance.reports.results import WORST_FIRST, Trial

# A finding that rests on the clean runs must show in every one of CONFIRMING runs, and in none of
# CLEAN_RUNS. A path that varies by itself does so at worst once in 7,000 times.
CLEAN_RUNS, CONFIRMING = 8, 5
# A race may be lost now and then, and writes in the background may be fewer in one run.
_RACE_MISSES, _UNFIRED_TRIES, _COLD_TRIES = 10, 3, 2
# No clean run has a recovery. So this many safe kills at calls are tried again with a cold one.
_COLD_RECOVERIES = {"after": 3, "before": 1}


class WarmDiffers(Exception):
    """A finding showed only with warm starts, or only with cold ones."""


class Tried(NamedTuple):
    trial: Trial
    played: Played


class Confirmer:
    """`on_confirming` is told the id of each point whose finding takes more runs."""

    def __init__(self, runner: Runner, on_confirming: Callable[[str], None]) -> None:
        self._runner, self._on_confirming = runner, on_confirming
        self._seen_cold: set[str] = set()
        self._cold_recoveries = Counter(_COLD_RECOVERIES)

    async def judged(self, point: Point, branch: Branch) -> Tried:
        done: list[Tried] = []
        for attempt in point.tries():
            tried = await self._try(attempt, branch)
            if tried.trial.findings:
                tried = await self._confirmed(attempt, branch, tried)
            elif _was_warm(tried):
                await self._recover_cold(attempt, branch)
            done.append(tried)
            if verdict_of(tried.trial) in ("fail", "error"):
                break
        worst = min(done, key=lambda each: WORST_FIRST.index(verdict_of(each.trial)))
        return (
            worst if worst.trial.findings else Tried(combined([t for t, _ in done]), worst.played)
        )

    async def _try(self, attempt: Point, branch: Branch) -> Tried:
        for _ in range(_UNFIRED_TRIES):
            played = await self._runner.play(attempt, branch.first_calls)
            if played.broken or judge.struck_home(played.trace) or not played.trace.finished:
                break
            if any(differences(played.trace, branch.calls)):
                break
        return Tried(played.broken or judge.judged(played.trace, branch.calls), played)

    async def _confirmed(self, attempt: Point, branch: Branch, tried: Tried) -> Tried:
        def is_known() -> bool:
            kinds = judge.unconfirmed(tried.trial, tried.played.trace)
            return kinds <= branch.confirmed and not self._never_seen_cold(tried)

        if is_known():
            return tried
        async with branch.lock:
            tried = self._judged_again(tried, branch)
            if not is_known():
                self._on_confirming(attempt.id)
                if judge.unconfirmed(tried.trial, tried.played.trace) - branch.confirmed:
                    tried = await self._repeated(attempt, branch, tried)
                await self._confirm_cold(attempt, branch, tried)
        return tried

    async def _repeated(self, attempt: Point, branch: Branch, tried: Tried) -> Tried:
        """The program may simply have taken another path, as it could with no fault at all."""
        trace = tried.played.trace
        # At least one comes after this run, so that a field which holds the time is seen to vary.
        for _ in range(max(1, CLEAN_RUNS - len(branch.calls.runs))):
            await self._add_clean_run(branch, branch.point)
            if not judge.unconfirmed((tried := self._judged_again(tried, branch)).trial, trace):
                return tried
        held: set[Call] = set()
        while pair := next(
            (p for p in order.overtaken(trace, branch.first_calls) if p[0] not in held), None
        ):
            held.add(pair[0])
            await self._add_clean_run(branch, _holding(branch, *pair))
        if not (
            kinds := judge.unconfirmed((tried := self._judged_again(tried, branch)).trial, trace)
        ):
            return tried
        seen, missed = 1, 0
        while seen < CONFIRMING:
            again = await self._try(attempt, branch)
            theirs = judge.unconfirmed(again.trial, again.played.trace)
            if again.trial.findings and not theirs:
                return again
            seen, missed = seen + bool(kinds & theirs), missed + (not kinds & theirs)
            if missed > (_RACE_MISSES if trace.spawned("racer") else 0):
                return Tried(
                    judge.unrepeated(tried.trial, trace, seen, seen + missed), tried.played
                )
        branch.confirmed |= kinds
        counts = {"tries": seen + missed, "failed_tries": seen, "intermittent": missed > 0}
        return Tried(structs.replace(tried.trial, **counts), tried.played)

    async def _confirm_cold(self, attempt: Point, branch: Branch, tried: Tried) -> None:
        if not (codes := self._never_seen_cold(tried)):
            return
        for _ in range(_COLD_TRIES):
            cold = await self._try(replace(attempt, cold=True), branch)
            if codes & {finding.code for finding in cold.trial.findings}:
                self._seen_cold |= codes
                return
        # A race may be rare, and its harm is no less real for that.
        trace = tried.played.trace
        if not (trace.spawned("racer") and any(is_evident(trace, f) for f in tried.trial.findings)):
            raise WarmDiffers(f"{min(codes)} at {attempt.id} showed only with warm starts")

    def _never_seen_cold(self, tried: Tried) -> set[str]:
        return {f.code for f in tried.trial.findings if _was_warm(tried)} - self._seen_cold

    async def _recover_cold(self, attempt: Point, branch: Branch) -> None:
        kind = attempt.fault.name if attempt.fault and attempt.at == "call" else ""
        if not self._cold_recoveries[kind]:
            return
        self._cold_recoveries[kind] -= 1
        cold = await self._try(replace(attempt, cold_recovery=True), branch)
        for finding in cold.trial.findings:
            raise WarmDiffers(f"{finding.code} at {attempt.id} showed only with a cold recovery")

    async def _add_clean_run(self, branch: Branch, point: Point) -> None:
        played = await self._runner.play(point, branch.first_calls)
        if not played.broken and played.trace.finished:
            calls = Calls([*branch.calls.runs, played.trace])
            # A call that is held may time out, and the run is then no clean one.
            branch.calls = branch.calls if point.steps and calls.differences else calls

    def _judged_again(self, tried: Tried, branch: Branch) -> Tried:
        return Tried(
            tried.played.broken or judge.judged(tried.played.trace, branch.calls), tried.played
        )


def _was_warm(tried: Tried) -> bool:
    return any(process.forks for process in tried.played.run.processes)


def _holding(branch: Branch, call: Call, other: Call) -> Point:
    """A clean run in which `call` is held. If `other` is made meanwhile, the two are parallel."""
    limit = branch.played[-1].trace.events[-1].at + 1

    async def hold(run: Run, site: Site) -> Decision:
        await until(
            lambda: other in branch.first_calls.firsts(run.trace()),
            min(limit, run.options.patience),
        )
        return "proceed"

    return replace(branch.point, call=call, steps=[Step("arrived", hold)])
