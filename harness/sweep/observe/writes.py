"""Records a run's writes to its files and its database, and offers each to the schedule."""

from typing import TYPE_CHECKING, Literal, TypeAlias

from resume_conformance.harness.processes.stopped_calls import StoppedCall
from resume_conformance.harness.sweep.observe.files import FileWrites
from resume_conformance.harness.sweep.program.parts import TEST_PARTS
from resume_conformance.harness.sweep.program.process import Process
from resume_conformance.harness.sweep.schedule import Site
from resume_conformance.harness.worker.program.syscalls import CREATING
from resume_conformance.reports.history import Wrote

if TYPE_CHECKING:
    from resume_conformance.harness.sweep.run import Run

_Decision: TypeAlias = Literal["proceed", "drop", "after"]


class WriteObserver:
    """It is `counting` once a server listens, since what comes before is no part of the run.
    `databases` are those that the program has written to."""

    def __init__(self, run: "Run") -> None:
        self.files = FileWrites(run.state_dir)
        self.counting = False
        self.databases: set[str] = set()
        self._run = run
        self._writes = 0
        self._holds: dict[int, int] = {}
        self._is_locked = False
        # The write after which the fault is to fire, as soon as it is over.
        self._under_way: Site | None = None
        self._committing: Site | None = None

    def on_system_call(self, process: Process, call: StoppedCall) -> None:
        what, locks = "", call.name == "fcntl" and self.files.is_write_lock(call)
        if call.name in CREATING:
            self.files.note_creation(call)
        elif call.name not in ("fcntl", "exit_group"):
            what = self.files.begun_by(call)
        if self.counting and (what or locks or (call.name == "exit_group" and self._under_way)):
            self._run.in_background(self._hold(process, call, what, locks))
        else:
            call.release()

    async def finish(self) -> bool:
        """The program has gone on, so a write that was under way is over. True if a fault came."""
        site, self._under_way = self._under_way, None
        return bool(site and await self._run.schedule.fire("written", site) == "drop")

    async def on_connect(self, client_port: int) -> None:
        expected = self._run.schedule.expects("next connection")
        if expected and (process := self._run.caller(client_port)).part not in TEST_PARTS:
            await self._run.schedule.fire("next connection", Site(process, "connects to it"))

    async def on_commit(self, what: str, client_port: int) -> _Decision:
        if not self.counting or (process := self._run.caller(client_port)).part in TEST_PARTS:
            return "proceed"
        assert self._run.store
        self.databases.add(self._run.store.databases.get(client_port, ""))
        decision = await self._at_write(process, f"commits {what}", to_store=True)
        if decision == "after":
            # Nothing but the database's answer shows that this write is over.
            self._committing, self._under_way = self._under_way, None
            self._run.schedule.held += 1
        return decision

    async def on_committed(self) -> None:
        self._under_way = self._committing
        self._run.schedule.held -= 1
        await self.finish()

    async def _hold(self, process: Process, call: StoppedCall, what: str, locks: bool) -> None:
        if await self.finish():
            return
        if locks:
            self._is_locked = True
            await self._offer_hold(process)
        decision = await self._at_write(process, what, to_store=False) if what else "proceed"
        call.release()
        if decision == "after":
            with self._run.schedule.holding():
                await self._run.settle(process)
                await self.finish()

    async def _offer_hold(self, process: Process) -> None:
        answers = self._run.answers
        self._holds[answers] = self._holds.get(answers, 0) + 1
        await self._run.schedule.intercept(Site(process, "", hold=self._holds[answers]))

    async def _at_write(self, process: Process, what: str, to_store: bool) -> _Decision:
        run, schedule = self._run, self._run.schedule
        site = Site(process, run.program.redact(what.replace(run.id, "{run}")))
        # A racer that is held inside SQLite's lock would only block the other one.
        if not (self._is_locked and what.startswith("commits to ")):
            await self._offer_hold(process)
        self._is_locked = False
        if to_store and await schedule.fire("next commit", site) == "drop":
            return "drop"
        if schedule.fired or run.point.at == "answer":
            return "proceed"
        self._writes += 1
        is_the_point = (run.point.at, run.point.number) == ("write", self._writes)
        if is_the_point and await schedule.fire("write", site) == "drop":
            return "drop"
        wrote = Wrote(text=site.what, process=process.name, round=run.answers, to_store=to_store)
        run.recorder.add(wrote).hold = self._holds.get(run.answers, 0)
        if not (is_the_point and schedule.expects("written")):
            return "proceed"
        self._under_way = site
        return "after"
