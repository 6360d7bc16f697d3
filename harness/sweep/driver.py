"""Plays the user of one run of a program: starts it, recovers it, and gives its answers."""

import asyncio
import json
import time
from contextlib import closing, nullcontext

from resume_conformance.harness.checkers.sweep.calls import Calls
from resume_conformance.harness.checkers.sweep.trace import SweepTrace
from resume_conformance.harness.mock.responses import body_of
from resume_conformance.harness.processes.errors import TrialError
from resume_conformance.harness.processes.template import Template
from resume_conformance.harness.recording.recorder import Recorder
from resume_conformance.harness.sweep.injector import Injector
from resume_conformance.harness.sweep.points import Point
from resume_conformance.harness.sweep.process import Process
from resume_conformance.harness.sweep.program import Program
from resume_conformance.harness.sweep.race import Race
from resume_conformance.harness.sweep.requests import counted_as
from resume_conformance.harness.sweep.run import Run
from resume_conformance.harness.sweep.server import Server
from resume_conformance.harness.sweep.surroundings import printed_by, surroundings
from resume_conformance.harness.worker.program.syscalls import kernel_can_stop
from resume_conformance.reports.history import Checked, Ended, Killed, Planned, Reported


class _Stop(Exception):
    """The run can go no further. Its argument is the process that failed."""


class Driver:
    """It records what happens, and judges nothing."""

    def __init__(
        self, program: Program, template: Template, point: Point, calls: Calls | None
    ) -> None:
        options, parts = program.options, program.parts
        self._point, self._calls, self._parts = point, calls, parts
        self._answers = ["reject"] if point.rejects else program.replies
        self._recorder = Recorder(program.echo)
        plan = Planned(
            text=point.summary, point=point.id, role=point.fault, answers=tuple(self._answers)
        )
        plan.times = {counted_as(r): r.times for r in options.route if r.times is not None}
        plan.verified, plan.write = "verify" in parts, point.write
        self._run = Run(program, template, self._recorder)
        self._injector = Injector(self._run, self._recorder.add(plan), point, calls)
        if point.watches_writes and kernel_can_stop():
            self._run.on_write = self._injector.on_system_call
        self._server = (
            Server(self._run, self._injector, self._recover) if "serve" in parts else None
        )
        self.shapes = self._injector.shapes

    @property
    def trace(self) -> SweepTrace:
        return SweepTrace(self._recorder.events)

    async def play(self) -> None:
        async with surroundings(self._run, self._injector):
            with closing(self._server) if self._server else nullcontext():
                try:
                    await self._steps()
                except _Stop as stop:
                    self._recorder.add(self._run.ending(Ended, stop.args[0]))
                    return
                last = self.trace.of(Reported)[-1:]
                process = last[0].process if last else ""
                self._recorder.add(Ended(text="finished", process=process, status="finished"))
                if "verify" in self._parts:
                    await self._verify()

    async def _steps(self) -> None:
        run, point = self._run, self._point
        if self._server:
            await self._server.start()
            if (failed := await self._server.failure()) and not self._injector.fired:
                raise TrialError(
                    f"--serve did not start: {failed.error}. {printed_by(run, failed)}"
                )
            _stop_at(failed)
        self._injector.counts_writes = point.watches_writes
        run.is_last = not self._answers
        await self._give("start")
        for number, part in enumerate(self._answers, 1):
            await self._while_parked(number)
            run.answers, run.is_last = number, number == len(self._answers)
            racing = (point.fault, point.answer) == ("race", number)
            await (self._race(part) if racing else self._give(part))
        await self._to_the_end()
        self._injector.race = None
        if point.fault == "duplicate":
            await self._again(self._answers[point.answer - 1], "duplicate")

    async def _while_parked(self, number: int) -> None:
        """What the point does before the answer with this number."""
        point = self._point
        await self._at_rest()
        self._injector.race = None
        if (point.fault, point.answer) == ("parked", number) and self._run.server:
            self._injector.kill(self._run.server, "the server, while the run is parked")
            await self._at_rest()
        elif (point.fault, point.answer) == ("stale", number - 1):
            await self._again(self._answers[number - 2], "duplicate")

    async def _give(self, part: str) -> None:
        """Run a command to its end, through the fault and the recovery."""
        before = self._injector.fired
        process = await self._run.perform(part)
        if self._server and process.status == "failed":
            await self._at_rest()
        if process.status == "finished":
            return
        if self._injector.fired is before or process.status == "hung":
            raise _Stop(process)
        if not (self._server and self._server.restarted):
            await self._injector.let_the_clock_move()
            _stop_at(await self._recover())
        if self._server or (part != "start" and self._point.write and self._answer_in_doubt()):
            # Its user saw it fail, and tries again.
            await self._again(part, "retry")
        elif part != "start" and self._lacks_effects():
            # A second answer shows whether what is missing after the crash was the answer itself.
            await self._again(part, "again")

    async def _recover(self) -> Process | None:
        """Returns the recovery if it failed."""
        if isinstance(kill := self._injector.fired, Killed) and not kill.settled:
            # What it had just sent is still to be read, and must not pass for the recovery's.
            await asyncio.sleep(0.05)
        if "recover" not in self._parts:
            return None
        recovery = await self._run.perform("recover")
        return None if recovery.status == "finished" else recovery

    async def _again(self, part: str, role: str) -> None:
        """A command that is given again may be refused, but it may not hang."""
        if (again := await self._run.perform(part, f"{part} again", role)).status == "hung":
            raise _Stop(again)
        await self._at_rest()

    async def _race(self, part: str) -> None:
        run = self._run
        racers = [run.spawn(part, f"{part} {number}", "racer") for number in (1, 2)]
        self._injector.race = Race(racers, run.server, run.options.deadline / 4)
        await asyncio.gather(*map(run.wait, racers))
        first = min(racers, key=lambda racer: ["hung", "finished", "failed"].index(racer.status))
        _stop_at(None if first.status == "finished" else first)

    async def _at_rest(self) -> None:
        if self._server:
            _stop_at(await self._server.at_rest())

    async def _to_the_end(self) -> None:
        run, pause = self._run, 0.05
        await self._at_rest()
        until = time.monotonic() + run.options.deadline
        while "until" in self._parts and (check := await run.perform("until")).status != "finished":
            if time.monotonic() > until:
                check.status = "hung"
                check.error = f"--until still failed after {run.options.deadline:g} s"
                raise _Stop(check)
            await asyncio.sleep(pause := min(pause * 2, 0.5))
            await self._at_rest()

    async def _verify(self) -> None:
        effects = self._injector.service.effects
        listed = [
            {"method": r.method, "path": r.path, "body": body_of(r)}
            for r in effects
            if r.kind == "effect"
        ]
        answer = "no" if self._point.rejects else "yes" if self._answers else ""
        file = self._run.state_dir.with_suffix(".json")
        file.write_text(json.dumps(listed))
        try:
            check = await self._run.perform(
                "verify", RESUME_EFFECTS=str(file), RESUME_ANSWER=answer
            )
        finally:
            file.unlink()
        self._recorder.add(self._run.ending(Checked, check))

    def _lacks_effects(self) -> bool:
        return bool(self._calls and self._calls.lacking(self.trace.effects, self._run.answers))

    def _answer_in_doubt(self) -> bool:
        """A kill at a write may come before the answer could be saved."""
        return self._lacks_effects() or not any(
            e.round == self._run.answers for e in self.trace.effects
        )


def _stop_at(failed: Process | None) -> None:
    if failed:
        raise _Stop(failed)
