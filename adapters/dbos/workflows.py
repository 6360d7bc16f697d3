"""Any workflow as DBOS workflows and steps. Branches and sub-workflows are child workflows."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from dbos import DBOS

from resume_conformance import Link, Nested, Run, Step
from resume_conformance.adapters.dbos import releases

# The event in which a workflow publishes what it waits for: its prompts, or its children's ids.
WAITS_FOR = "waits-for"
_ANSWER_SECONDS = 24 * 3600

Fields = dict[str, Any]


class Workflows:
    """Registers the run's functions with DBOS. `main` is the one to start."""

    def __init__(self, run: Run) -> None:
        self._run, self.enqueue = run, releases.enqueuer()
        self._steps = {name: self._step(step) for name, step in run.steps().items()}
        self._children: dict[str, Callable[[Mapping[str, Any]], Fields]] = {}
        """The child workflow of each branch and sub-workflow, by the name of its first node."""
        self._add_children(run.links())
        self.main = self._workflow("main", next(iter(run.links().values())))

    def _add_children(self, links: Mapping[str, Link]) -> None:
        for link in links.values():
            firsts = [branch[0] for branch in self._run.branches(link)]
            if isinstance(link.node, Nested):
                inner = self._run.links(link.node.workflow)
                firsts.append(next(iter(inner.values())))
                self._add_children(inner)
            for first in firsts:
                self._children[first.name] = self._workflow(f"from-{first.name}", first)

    def _step(self, step: Step) -> Callable[[Mapping[str, Any]], Fields]:
        @DBOS.step(name=step.name)
        def body(state: Mapping[str, Any]) -> Fields:
            return self._run.step(step, state)

        return body

    def _workflow(self, name: str, first: Link) -> Callable[[Mapping[str, Any]], Fields]:
        @DBOS.workflow(name=name)
        def workflow(state: Mapping[str, Any]) -> Fields:
            return self._follow(first, state)

        return workflow

    def _follow(self, link: Link | None, given: Mapping[str, Any]) -> Fields:
        """Run from a node to the end of its workflow or branch, and return all that was written."""
        written: Fields = {}
        while link:
            if isinstance(link.node, Nested):
                first, *_ = self._run.links(link.node.workflow)
                written |= self._delegate([first], {**given, **written})
            else:
                written |= self._steps[link.name]({**given, **written})
                asks = link.node.asks
                for together in [asks] if link.node.at_once else [(each,) for each in asks]:
                    written |= self._ask(together, {**given, **written})
            if self._run.branches(link):
                written |= self._delegate(link.next, {**given, **written})
            link = self._run.after(link, {**given, **written})
        return written

    def _ask(self, questions: Sequence[str], state: Mapping[str, Any]) -> Fields:
        """Each question has its own topic, in which an answer waits until it is read."""
        DBOS.set_event(WAITS_FOR, {"prompts": [self._run.prompt(q, state) for q in questions]})
        written: Fields = {}
        for question in questions:
            written |= self._run.answered(question, DBOS.recv(question, _ANSWER_SECONDS))
        return written

    def _delegate(self, children: Sequence[str], state: Mapping[str, Any]) -> Fields:
        handles = [self.enqueue(self._children[name], state) for name in children]
        DBOS.set_event(WAITS_FOR, [handle.get_workflow_id() for handle in handles])
        written: Fields = {}
        for handle in handles:
            written |= handle.get_result(polling_interval_sec=releases.POLL_SECONDS)
        return written
