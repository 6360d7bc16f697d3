"""The clean runs, from which a sweep learns a program's calls."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from resume_conformance.harness.checkers.sweep import clean
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.comparison import differences
from resume_conformance.harness.checkers.sweep.rules import covers
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.sweep.points import Point, clean_point
from resume_conformance.harness.sweep.runner import Played, Runner
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.results import Trial

_IMPORT_LIMIT = 120


class Untestable(Exception):
    """The clean runs give nothing to compare with."""

    def __init__(self, trial: Trial, played: Played) -> None:
        self.trial, self.played = trial, played


@dataclass
class Branch:
    """The clean runs of one answer, yes or no. Points are found and struck by `first_calls`, and
    judged by `calls`, which may rest on more runs. `confirmed` are findings known to recur."""

    point: Point
    played: list[Played]
    first_calls: Calls
    calls: Calls
    confirmed: set[tuple[str, str]] = field(default_factory=set)
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)


async def discover(
    runner: Runner, rejects: bool, yes: Branch | None, on_clean: Callable[[SweepTrace], None]
) -> Branch:
    point, starts = clean_point(rejects), runner.starts
    played = [first := await runner.play(point)]
    if not first.broken:
        on_clean(first.trace)
    _check(first, is_first=True)
    if starts.is_learning:
        await starts.warm_up(max(_IMPORT_LIMIT, runner.program.options.deadline))
        played += await _warm_runs(runner, point, first) if starts.is_warm else []
    if not played[1:]:
        played.append(_check(await runner.play(point), is_first=False))
    calls = Calls([each.trace for each in played])
    if flaw := clean.flaw_of_all(calls, yes.calls if yes else None):
        raise Untestable(flaw, played[-1])
    return Branch(point, played, calls, calls)


def check_named_routes(runner: Runner) -> None:
    """A `lists` or `undoes` must name a route of the config, or a call of the program."""
    routes = runner.program.options.route
    known = runner.seen.calls | {
        r.name if r.tool else f"{r.method or 'POST'} {r.pattern}".strip()
        for r in routes
        if not r.lists
    }
    for number, route in enumerate(routes, 1):
        for setting, path in (("lists", route.lists), ("undoes", route.undoes)):
            if path and not any(covers(path, call) or covers(call, path) for call in known):
                raise InputError(
                    f"route {number}: {setting} names {path}, which is no route and no call of "
                    f"this program. {suggest(path, known)}"
                )


async def _warm_runs(runner: Runner, point: Point, cold: Played) -> list[Played]:
    """One from each template. If they differ from the cold run, a second cold one shows whether
    the program does that by itself."""
    warm = [await runner.play(point), await runner.play(point)]
    traces = [each.trace for each in warm]
    fails = any(each.broken or clean.flaw(each.trace, False) for each in warm)
    if not (
        fails
        or Calls([cold.trace, *traces]).differences
        or any(differences(cold.trace, Calls(traces)))
    ):
        return warm
    again = _check(await runner.play(replace(point, cold=True)), is_first=False)
    both = Calls([cold.trace, again.trace])
    changed = next((found.message for trace in traces for found in differences(trace, both)), "")
    if not (fails or changed):
        return [*warm, again]
    runner.starts.go_cold("a warm run failed" if fails else f"in a warm run, {changed}")
    return [again]


def _check(played: Played, is_first: bool) -> Played:
    if flaw := played.broken or clean.flaw(played.trace, is_first):
        raise Untestable(flaw, played)
    return played
