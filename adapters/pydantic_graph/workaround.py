"""Runs the scenarios through `recipe.py`."""

from typing import Any

from resume_conformance import Asked, Finished, Outcome, Parked, Run, state_model
from resume_conformance.adapters.pydantic_graph.adapter import FileAdapter

# isort: split
# The adapter comes first, since it says what is wrong with a release that has no persistence.
from resume_conformance.adapters.pydantic_graph import recipe
from resume_conformance.adapters.pydantic_graph.nodes import Question


class WithRecipe(FileAdapter):
    def state_class(self, run: Run) -> Any:
        return state_model(run, recipe.CheckedState)

    def open(self, run: Run) -> None:
        super().open(run)
        self._saved = recipe.SavedRun(self._graph, self._persistence, waits_at=Question)

    async def start(self, run: Run) -> Outcome:
        return _outcome(await self._saved.start(self._nodes.first(), self._nodes.state()))

    async def recover(self, run: Run) -> Outcome:
        return _outcome(await self._saved.recover())

    async def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        node = self._nodes.answers[asked.question](answer)
        return _outcome(await self._saved.answer(asked.address, node))


def _outcome(last: Any) -> Outcome:
    if isinstance(last.node, Question):
        return Parked([Asked(last.node.prompt, last.id)])
    return Finished(dict(last.state))
