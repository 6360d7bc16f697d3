"""What a sweep checked, what it did not, and what was asked for and never happened."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from resume_conformance.harness.checkers.sweep import clean, judge
from resume_conformance.harness.checkers.sweep.causes import listed
from resume_conformance.harness.checkers.sweep.own_faults import nearest_call
from resume_conformance.harness.mock.known import rule_for
from resume_conformance.harness.mock.routes import Route
from resume_conformance.harness.sweep.discovery import Branch
from resume_conformance.harness.sweep.options import Options
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.runner import Seen
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.digest import verdict_of
from resume_conformance.reports.results import Trial
from resume_conformance.reports.text import counted

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.outcome import Outcome

_NO_POINTS = (
    "there is no point to try. A program with no call and no answer is killed at its writes: keep "
    "its files in $RESUME_STATE_DIR or name its database with --store, and leave those points in."
)
_NO_COMMIT = (
    "--store saw no commit, so no fault came to the database. Have the program connect to "
    "RESUME_STORE_PORT, and not to the database's own port."
)
_OWN_FOLDER = (
    "the program keeps its files outside $RESUME_STATE_DIR, so it was not killed at its writes. "
    "Keep them in that folder."
)


def select(points: Sequence[Point], options: Options) -> tuple[list[Point], list[str]]:
    """The points that the options ask for, and what each option leaves out."""

    def matches(point: Point, globs: Sequence[str]) -> bool:
        return any(fnmatchcase(point.id, glob.lower()) for glob in globs)

    chosen, dropped = [], defaultdict[str, int](int)
    for point in points:
        if options.point and not matches(point, options.point):
            dropped["that --point does not name"] += 1
        elif not (
            options.thorough or (point.fault and point.fault.quick) or point.id in options.point
        ):
            dropped["of faults other than kills at calls and answers (--no-thorough)"] += 1
        elif matches(point, options.skip):
            dropped[f"that match {', '.join(options.skip)} (skip)"] += 1
        else:
            chosen.append(point)
    return chosen, [f"{counted(count, 'point')} {why}" for why, count in dropped.items()]


def of_clean_runs(outcome: "Outcome", seen: Seen | None) -> Iterator[Trial]:
    """A trial for each answer whose clean runs leave something untested, or share a key. Without
    `seen`, some of the program was never run."""
    for number, branch in enumerate(outcome.branches.values()):
        reasons = list(clean.idle_answers(branch.calls.runs[0]))
        if not number:
            reasons += _never_happened(outcome, seen) if seen else []
            reasons += [_OWN_FOLDER] * _has_its_own_folder(branch, outcome.program.options)
            reasons += [] if outcome.points else [_NO_POINTS]
        if (found := list(clean.shared_keys(branch.first_calls))) or reasons:
            trace = branch.first_calls.runs[-1]
            yield judge.unjudged(trace, "unknown" if reasons else "pass", "\n".join(reasons), found)


def checked(outcome: "Outcome") -> Iterator[str]:
    places: dict[tuple[str, str], set[object]] = defaultdict(set)
    tested = [
        p
        for p in outcome.points
        if p.id in outcome.trials and verdict_of(outcome.trials[p.id]) in ("pass", "fail")
    ]
    for point in tested:
        if point.fault:
            places[point.fault.family, point.at].add(
                (point.rejects, point.call, point.index, point.number)
            )
    for (family, at), where in places.items():
        yield family if at == "answer" else f"{family} at {counted(len(where), at)}"
    if any(point.rejects and point.fault for point in tested):
        yield 'the answer "no"'
    if places and "verify" in outcome.program.parts:
        yield "your --verify after each run"


def not_checked(outcome: "Outcome") -> Iterator[str]:
    if not outcome.branches:
        return
    ran = [outcome.trials[p.id] for p in outcome.points if p.fault and p.id in outcome.trials]
    if untested := sum(verdict_of(trial) in ("unknown", "error") for trial in ran):
        yield counted(untested, "untested point")
    if left := sum(point.id not in outcome.trials for point in outcome.points):
        yield f"{counted(left, 'point')} that the sweep did not reach"
    impossible = defaultdict(list)
    for trial in ran:
        if trial.verdicts["LV"] == "unsupported" and not _is_vouched_for(outcome, trial):
            impossible[trial.reasons["LV"]].append(trial.scenario)
    yield from (f"{why} ({listed(points)})" for why, points in impossible.items())
    yield from outcome.sampled
    yield from (f"{question} (unconfirmed)" for question in outcome.program.options.unconfirmed)
    yield from _limits(outcome)


def _limits(outcome: "Outcome") -> Iterator[str]:
    options, parts = outcome.program.options, outcome.program.parts
    branches = list(outcome.branches.values())
    runs = [branch.calls.runs[0] for branch in branches]
    keyed = {
        e.step
        for run in runs
        for e in run.effects
        if e.key and not (run.rule(e).ignores_keys or _is_known(e.step))
    }
    repeatable = [route.name for route in options.route if route.repeatable is True]
    in_background = (options.serve or options.process) and "until" not in parts
    undoing = [route.name for route in options.route if route.undoes]
    says_what_is_right = "verify" in parts or any(r.times is not None for r in options.route)
    wrote_files = any(not write.to_store for branch in branches for write in branch.calls.writes)
    limits = {
        f"that the service honours the key of {listed(keyed)}, which is assumed": keyed,
        f"repeats of {listed(repeatable)}, which the config accepts": repeatable,
        f"the body of {listed(undoing)} and faults at it, as no clean run makes it": undoing,
        "whether the clean run is right (add times or --verify)": not says_what_is_right,
        'the answer "no" (add --reject)': outcome.program.replies and "reject" not in parts,
        "a yes that comes after a no": outcome.program.replies and "reject" in parts,
        "calls that a server makes after a long pause (add --until)": in_background,
        "what children do after their command has ended": options.ignore_children,
        "connections to other services (--no-guard)": not options.guard,
        "writes to files and another host name, which need seccomp": not kernel_can_stop(),
        "kills at writes to files, as none was seen in RESUME_STATE_DIR": kernel_can_stop()
        and not wrote_files,
        "commits to a database server (add --store)": not options.store,
        "faults of two kinds in one run": True,
    }
    yield from (words for words, applies in limits.items() if applies)


def _is_known(call: str) -> bool:
    method, _, place = call.partition(" ")
    host, slash, path = place.partition("/")
    return rule_for(method, host, slash + path) is not None


def _is_vouched_for(outcome: "Outcome", trial: Trial) -> bool:
    """Where the clock cannot be moved, the user may say that a route's time is saved."""
    point = next(point for point in outcome.points if point.id == trial.scenario)
    route = point.call and point.call.requests[0].route
    return bool(
        point.id.endswith("/next-day")
        and route
        and outcome.program.options.route[route - 1].saved_time
    )


def _never_happened(outcome: "Outcome", seen: Seen) -> Iterator[str]:
    options = outcome.program.options
    for number, route in enumerate(options.route, 1):
        nearest = nearest_call(route.name, seen.calls)
        if _asks_for_a_check(route) and number not in seen.routes_with_effects:
            yield f"route {number} ({route.name}) asks for a check, and never matched{nearest}."
        elif number not in seen.routes and route.times != 0:
            outcome.notes.append(f"Route {number} ({route.name}) matched no call{nearest}.")
    for number, _ in enumerate(options.model.turn, 1):
        if number not in seen.turns:
            nearest = nearest_call("model", seen.calls)
            yield f"turn {number} of the model's script was never used{nearest}."
    commits = (w for branch in outcome.branches.values() for w in branch.calls.writes if w.to_store)
    if options.store and not any(commits):
        yield _NO_COMMIT


def _asks_for_a_check(route: Route) -> bool:
    """One that allows no effect is met by having none, and an undoing is only for a bad day."""
    asks = route.times or route.needs_approval or route.ignores_keys or route.effect
    return bool(asks or route.idempotent is False) and route.times != 0 and not route.undoes


def _has_its_own_folder(branch: Branch, options: Options) -> bool:
    run = branch.played[0].run
    own = any(run.id in path and written for path, written in run.writes.files.elsewhere.items())
    return own and options.thorough and not branch.calls.writes
