"""Plays the user of an agent, who answers all open approvals at once."""

from dataclasses import dataclass

from resume_conformance.adapters.agent_api import Decision
from resume_conformance.adapters.api import Asked
from resume_conformance.harness.trials.client import Answer
from resume_conformance.harness.trials.driver import Driver
from resume_conformance.harness.trials.pool import WorkerPool
from resume_conformance.harness.worker.messages import Operation, OperationResult
from resume_conformance.reports.history import Spawned
from resume_conformance.scenarios.faults import Fault
from resume_conformance.scenarios.graph.agent import EDITED
from resume_conformance.scenarios.scenario import Scenario


@dataclass(frozen=True)
class Decisions(Answer):
    """Its own question is that of the first decision."""

    decisions: tuple[Decision, ...] = ()

    @property
    def operation(self) -> Operation:
        return super().operation if self.releases else Operation("decide", [self.decisions])

    def spawn(self, role: str, text: str = "") -> Spawned:
        said = (f"{d.asked.question}: {_word(d)}" for d in self.decisions)
        event = super().spawn(role, f"answers {', '.join(said)}")
        event.decisions = {d.edited or d.asked.prompt: d.approved for d in self.decisions}
        return event


def _word(decision: Decision) -> str:
    return "yes, with other arguments" if decision.edited else "yes" if decision.approved else "no"


class AgentDriver(Driver):
    def __init__(self, pool: WorkerPool, scenario: Scenario) -> None:
        super().__init__(pool, scenario)
        pool.run.streaming = any("streaming" in fault.needs for fault in scenario.faults)
        pool.run.retries = any("retries" in fault.needs for fault in scenario.faults)
        self._open: list[Asked] = []
        self._edits = {fault.at for fault in scenario.faults if fault.kind == "edit-arguments"}

    def _next_question(self, result: OperationResult) -> Asked | None:
        # All that is open is answered together, since many frameworks take no less.
        self._open = list(result.questions)
        return super()._next_question(result)

    def _answer_for(self, asked: Asked, contrary: bool = False) -> Answer:
        return self._decisions(self._open, asked, contrary)

    def _decisions(self, questions: list[Asked], first: Asked, contrary: bool = False) -> Answer:
        def decided(asked: Asked) -> Decision:
            otherwise = contrary or (asked.question, 0) == self._forked_at
            yes = (asked.question not in self._scenario.declines) != otherwise
            edited = asked.question in self._edits and not asked.prompt.endswith(EDITED)
            return Decision(asked, yes, asked.prompt + EDITED if edited else None)

        return Decisions(first, _word(decided(first)), decisions=tuple(map(decided, questions)))

    async def _answer(self, asked: Asked) -> OperationResult:
        if fault := self._schedule.find(["partial-answer"], asked.question):
            self._fire(fault)
            result = await self._client.reply(self._decisions([asked], asked))
            if not result.refused:
                return result
        if fault := self._schedule.find(["edit-arguments"], asked.question):
            self._fire(fault)
        for other in self._open:
            self._given[other.question, 0] = self._answer_for(other)
            self._spent.add((other.question, 0))
        return await super()._answer(asked)

    def _was_seen(self, question: tuple[str, int]) -> bool:
        return question in self._pool.ledger.entered

    async def _go_on_after(self, faults: list[Fault]) -> OperationResult:
        if any("new-message" in fault.needs for fault in faults):
            return await self._client.send_message()
        if "kill-in-step" in self._pool.settings.adapter.lacks:
            # With no way to recover, a user whose first turn failed asks again.
            return await self._client.start()
        return await super()._go_on_after(faults)
