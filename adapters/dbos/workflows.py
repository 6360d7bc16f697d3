"""Any workflow as DBOS workflows and steps. Branches and sub-workflows are child workflows."""

from collections.abc import Callable, Sequence
from typing import Any

from dbos import DBOS

from resume_conformance.adapters.api import Run
from resume_conformance.scenarios.graph.state import State, says_yes
from resume_conformance.scenarios.graph.workflow import (
    Block,
    Loop,
    Nested,
    Parallel,
    Step,
    Switch,
    chains,
    walk,
)

QUEUE = "runs"
POLL_SECONDS = 0.03
# The event in which a workflow publishes what it waits for: a prompt, or its children's ids.
WAITS_FOR = "waits-for"
_ANSWER_SECONDS = 24 * 3600

Fields = dict[str, Any]


class Workflows:
    """Registers the run's functions with DBOS. `main` is the one to start."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._steps = {name: self._step(step) for name, step in run.workflow.steps.items()}
        self._children = {
            chain: self._workflow(f"from-{chain[0].name}", chain)  # type: ignore[union-attr]
            for block in walk(run.workflow.blocks)
            if isinstance(block, Nested | Parallel)
            for chain in chains(block)
        }
        self.main = self._workflow("main", run.workflow.blocks)

    def _step(self, step: Step) -> Callable[[State], Fields]:
        @DBOS.step(name=step.name)
        def body(state: State) -> Fields:
            return self._run.step(step, state)

        return body

    def _workflow(self, name: str, blocks: Sequence[Block]) -> Callable[[State], Fields]:
        @DBOS.workflow(name=name)
        def workflow(state: State) -> Fields:
            return self._follow(blocks, state)

        return workflow

    def _follow(self, blocks: Sequence[Block], given: State) -> Fields:
        """Returns the fields that the blocks wrote."""
        written: Fields = {}
        for block in blocks:
            state = {**given, **written}
            match block:
                case Step():
                    written |= self._steps[block.name](state)
                    for question in block.asks:
                        written |= self._ask(question, {**given, **written})
                case Switch():
                    route = block.yes if says_yes(block, state) else block.no
                    written |= self._follow(route, state)
                case Loop():
                    written |= self._follow(block.body * block.rounds, state)
                case Nested() | Parallel():
                    written |= self._delegate(block, state)
        return written

    def _ask(self, question: str, state: State) -> Fields:
        DBOS.set_event(WAITS_FOR, self._run.prompt(question, state))
        return self._run.answered(question, DBOS.recv(question, _ANSWER_SECONDS))

    def _delegate(self, block: Nested | Parallel, state: State) -> Fields:
        handles = [
            DBOS.enqueue_workflow(QUEUE, self._children[chain], state) for chain in chains(block)
        ]
        DBOS.set_event(WAITS_FOR, [handle.get_workflow_id() for handle in handles])
        written: Fields = {}
        for handle in handles:
            written |= handle.get_result(polling_interval_sec=POLL_SECONDS)
        return written
