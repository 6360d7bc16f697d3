"""Makes the runs of a sweep, and keeps what the sweep's end needs to know of all of them."""

from dataclasses import dataclass, field
from itertools import count

from resume_conformance.harness.checkers.sweep import judge
from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.sweep import driver, printed
from resume_conformance.harness.sweep.parallel import Slots
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.program.parts import Program
from resume_conformance.harness.sweep.program.starts import Starts
from resume_conformance.harness.sweep.run import Run
from resume_conformance.reports.results import Trial


@dataclass
class Played:
    """`broken` is the trial of a run that could not be made."""

    run: Run
    trace: SweepTrace
    broken: Trial | None

    def errors(self) -> dict[str, str]:
        run = self.run
        return printed.errors_in(run.processes, run.program.redact, everything=bool(self.broken))


@dataclass
class Seen:
    """By their numbers, the routes that took a call or an effect, and the turns played."""

    routes: set[int] = field(default_factory=set)
    routes_with_effects: set[int] = field(default_factory=set)
    turns: set[int] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)


class Runner:
    def __init__(self, program: Program, starts: Starts) -> None:
        self.program, self.starts = program, starts
        self.slots, self.seen = Slots(1), Seen()
        self._numbers = count()

    async def play(self, point: Point, clean: Calls | None = None) -> Played:
        run, problem = Run(self.program, self.starts, point, clean, next(self._numbers)), ""
        async with self.slots.taken_by(run):
            run.recorder.restart_clock()
            try:
                await driver.play(run)
            except (TrialError, OSError) as error:
                problem = str(error)
        trace = run.trace()
        self.seen.routes.update(request.route for request in trace.requests)
        self.seen.routes_with_effects.update(
            r.route for r in trace.requests if r.treated_as != "read"
        )
        self.seen.calls.update(request.step for request in trace.requests)
        self.seen.turns |= run.calls.script.played
        return Played(run, trace, judge.unjudged(trace, "error", problem) if problem else None)
