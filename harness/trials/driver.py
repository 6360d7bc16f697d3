"""Plays the user of one run: starts it, recovers it after each crash, and answers its questions."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from resume_conformance.adapters.api import Asked
from resume_conformance.harness.trials.client import Answer, RunClient
from resume_conformance.harness.trials.hooks import HeldRace, Hooks, Race
from resume_conformance.harness.trials.injector import Injector, Schedule
from resume_conformance.harness.trials.pool import WorkerPool
from resume_conformance.harness.trials.result import as_event, most_telling
from resume_conformance.harness.trials.store_digest import store_digest
from resume_conformance.harness.worker.messages import OperationResult
from resume_conformance.reports.history import Copied, Ended, Faulted, Rewound
from resume_conformance.scenarios.faults import (
    AFTERMATHS,
    DUPLICATES,
    FORKS,
    RACES,
    REDEPLOYS,
    RUINS,
    Aftermath,
    Fault,
)
from resume_conformance.scenarios.graph.links import dependencies
from resume_conformance.scenarios.graph.state import answer_text
from resume_conformance.scenarios.scenario import Scenario

COPIES = FORKS_TAKEN = 2
_NO_CHECKPOINT = OperationResult("abandoned", error="there was no checkpoint to damage")


class Driver:
    def __init__(self, pool: WorkerPool, scenario: Scenario) -> None:
        self._pool, self._scenario, self._workflow = pool, scenario, scenario.workflow
        self._schedule = Schedule(scenario.faults)
        self._client = RunClient(pool)
        pool.hooks = self._injector = Injector(pool, self._schedule)
        pool.run.extra_field = bool(self._schedule.find(["redeploy-drop"]))
        self._given: dict[tuple[str, int], Answer] = {}
        # Questions that have had their answer, and must not get it again.
        self._spent: set[tuple[str, int]] = set()
        self._forked_at: tuple[str, int] | None = None
        self._ruined = False

    async def drive(self) -> None:
        result = await self._carry_on(await self._client.start())
        if result.status != "finished":
            return
        for kind, operation in (
            ("recover-finished", self._client.recover),
            ("duplicate-start", self._client.start),
            ("message-after-end", self._client.send_message),
        ):
            if fault := self._schedule.find([kind]):
                self._end(await self._undisturbed(fault, operation))
        if fault := self._schedule.find(FORKS):
            with self._client.using(Hooks()):
                await self._fork(fault)

    async def _carry_on(self, result: OperationResult) -> OperationResult:
        """Go on until the run can go no further, and record how it ended."""
        while True:
            if rivals := self._injector.rivals[:]:
                self._injector.rivals.clear()
                result = most_telling([result, await self._client.finish(rivals)])
            elif self._injector.interruptions and (result.refused or result.status == "killed"):
                faults, self._injector.interruptions = self._injector.interruptions, []
                if any(fault.then == "copy" for fault in faults):
                    return await self._recover_copies()
                result = await self._recover(faults)
            elif result.status in ("parked", "finished") and (duplicate := self._due_duplicate()):
                result = await self._send_duplicate(*duplicate, result)
            elif result.status == "parked" and (
                fault := self._schedule.find(["start-while-parked"])
            ):
                again = await self._undisturbed(fault, self._client.start)
                # Unless it shows a question, the one that was first shown gets the answer.
                result = again if again.status in ("parked", "hung") else result
            elif result.status == "parked" and (asked := self._next_question(result)):
                result = await self._answer(asked)
            else:
                return self._end(result)

    def _end(self, result: OperationResult) -> OperationResult:
        self._pool.ledger.add(as_event(Ended, result))
        return result

    def _fire(self, fault: Fault) -> None:
        self._pool.ledger.add(self._schedule.fire(fault, Faulted()))

    async def _undisturbed(
        self, fault: Fault, operation: Callable[[], Awaitable[OperationResult]]
    ) -> OperationResult:
        """The operation is itself the fault, so no other strikes it."""
        self._fire(fault)
        with self._client.using(Hooks()):
            return await operation()

    async def _recover(self, faults: list[Fault]) -> OperationResult:
        for aftermath in (fault.then for fault in faults if fault.then):
            if not await self._ruin_store(aftermath):
                return _NO_CHECKPOINT
        # An answer that no step has seen may have died with its process, so it may be given again.
        self._spent = set(filter(self._was_seen, self._spent))
        result = await self._go_on_after(faults)
        untouched = set(self._pool.ledger.entered) <= {(self._workflow.first.name, 0)}
        if result.refused and untouched and not (self._ruined or self._injector.interruptions):
            # Nothing is lost by a new start. If that fails too, the first refusal is the news.
            anew = await self._client.start()
            return result if anew.refused and not self._injector.interruptions else anew
        return result

    def _was_seen(self, question: tuple[str, int]) -> bool:
        return self._given[question].text in self._pool.ledger.values_seen

    async def _go_on_after(self, faults: list[Fault]) -> OperationResult:
        return await (self._client.recover_and_wait() if self._given else self._client.recover())

    async def _ruin_store(self, how: Aftermath) -> bool:
        self._ruined = True
        store = Path(self._pool.run.store)
        before = store_digest(store)
        if how == "erase":
            await self._pool.tamper("erase_store")
        elif not await self._pool.tamper("damage_store", how):
            return False
        words, trigger = AFTERMATHS[how].words, AFTERMATHS[how].trigger
        same = store_digest(store) == before
        self._pool.ledger.add(
            Faulted(text=words, kind=how, trigger=trigger, cause=words, store_unchanged=same)
        )
        return True

    async def _recover_copies(self) -> OperationResult:
        """Each copy is put back at the store's own path, which a checkpoint may have recorded."""
        pool, saved = self._pool, str(self._pool.folder / "snapshot")
        await pool.tamper("copy_store", saved)
        pool.ledger.add(Copied(text=AFTERMATHS["copy"].words))
        ledger, stored, given, spent = pool.ledger, pool.service.stored, self._given, self._spent
        self._schedule.pending.clear()
        for copy in range(COPIES):
            if copy:
                await pool.tamper("restore_store", saved)
                pool.ledger.add(Rewound(text="the store and the service are put back"))
            pool.ledger, pool.service.stored = ledger.branch(), dict(stored)
            self._given, self._spent = dict(given), set(spent)
            if pool.settings.vary_hash_seeds:
                pool.worker_env = {"PYTHONHASHSEED": str(copy + 1)}
            result = await self._carry_on(await self._recover([]))
        return result

    def _next_question(self, result: OperationResult) -> Asked | None:
        order = list(self._workflow.askers)[:: -1 if self._scenario.answers_reversed else 1]
        unanswered = [q for q in result.questions if (q.question, q.round) not in self._spent]
        return min(unanswered, key=lambda q: order.index(q.question), default=None)

    def _answer_for(self, asked: Asked, contrary: bool = False) -> Answer:
        question, round_ = asked.question, asked.round
        contrary |= (question, round_) == self._forked_at
        yes = (question not in self._scenario.declines) != contrary
        return Answer(asked, answer_text(self._workflow, question, round_, yes))

    async def _answer(self, asked: Asked) -> OperationResult:
        asker = self._workflow.askers[asked.question]
        answer = replace(self._answer_for(asked), releases=asker.breakpoint)
        place = answer.prompt[:2]
        if self._schedule.find(["unaddressed-duplicate"], *place):
            answer = replace(answer, addressed=False)
        self._given[place] = answer
        self._spent.add(place)
        if fault := self._schedule.find(["recover-parked", "recover-at-breakpoint"], *place):
            result = await self._undisturbed(fault, self._client.recover)
            if result.status in ("finished", "hung"):
                return result
        if fault := self._schedule.find(REDEPLOYS, *place):
            if fault.kind == "redeploy-rename":
                self._pool.run.workflow = self._workflow.renaming(asker.name).to_data()
            else:
                self._pool.run.extra_field = fault.kind == "redeploy-add"
            self._fire(fault)
        if fault := self._schedule.find(RUINS, *place):
            if not await self._ruin_store(RUINS[fault.kind]):
                return _NO_CHECKPOINT
            self._fire(fault)
        if fault := self._schedule.find(RACES, *place):
            return await self._race(fault, answer)
        if fault := self._schedule.find(["late-reply"], *place):
            result, held = await self._client.reply_twice(answer, self._gated(answer))
            if held:
                self._fire(fault)
            return result
        return await self._client.reply(answer)

    def _gated(self, answer: Answer) -> set[str]:
        asker = (self._workflow.askers[answer.prompt.question].name, answer.prompt.round)
        return {
            step for (step, _), before in dependencies(self._workflow).items() if asker in before
        }

    async def _race(self, fault: Fault, answer: Answer) -> OperationResult:
        answers, threads = [answer] * fault.count, 0
        if fault.kind == "conflicting-replies":
            answers = [answer, self._answer_for(answer.asked, True)]
        elif fault.kind == "racing-threads":
            answers, threads = [answer], fault.count
        self._fire(fault)
        if fault.kind == "free-replies":
            return await self._client.race(answers, Race(fault.jitter_ms))
        isolates = fault.kind == "isolated-replies"
        race = HeldRace(self._gated(answer), race=True, threads=threads, isolates=isolates)
        return await self._client.race(answers, race)

    def _due_duplicate(self) -> tuple[Fault, Answer] | None:
        for place, answer in self._given.items():
            if place in self._spent and (fault := self._schedule.find(DUPLICATES, *place)):
                return fault, answer
        return None

    async def _send_duplicate(
        self, fault: Fault, answer: Answer, before: OperationResult
    ) -> OperationResult:
        entries = self._pool.ledger.entered.total()
        result = await self._undisturbed(fault, lambda: self._client.reply(answer, "duplicate"))
        moved = self._pool.ledger.entered.total() > entries and result.status in (
            "parked",
            "finished",
        )
        return result if moved and before.status == "parked" else before

    async def _fork(self, fault: Fault) -> None:
        place = (fault.at, fault.round)
        if place not in self._given:
            return
        self._forked_at = place
        answer = self._answer_for(self._given[place].asked)
        self._fire(fault)
        self._schedule.pending.clear()
        self._injector.interruptions.clear()
        with_answer = fault.kind == "fork-with-answer"
        for _ in range(FORKS_TAKEN):
            # A fork may go back further than its question, and ask earlier ones again first.
            self._spent = {place} if with_answer else set()
            await self._carry_on(await self._client.fork(answer, with_answer))
