"""Runs the scenarios through `recipe.py`."""

from functools import partial
from typing import Any

from langgraph.types import Interrupt

from resume_conformance import Asked, Finished, Outcome, Parked, Run, state_model
from resume_conformance.adapters.langgraph import recipe
from resume_conformance.adapters.langgraph.adapter import Graph, Saver, parked
from resume_conformance.adapters.langgraph.graph import state_graph
from resume_conformance.adapters.langgraph.sqlite import OnSqlite


class WithRecipe(OnSqlite):
    lacks = {"unaddressed-reply": "with the recipe, an answer always names its question"}  # noqa: RUF012

    def compile(self, run: Run, saver: Saver) -> Graph:
        schema = state_model(run)
        checked = partial(recipe.checked, schema=schema)
        builder = state_graph(run, wrap=checked, add_router=recipe.add_router)
        graph = builder.compile(checkpointer=saver)
        self._thread = recipe.Thread(graph, run.id, run.scratch, schema)
        return graph

    def start(self, run: Run) -> Outcome:
        return self._outcome(run, self._thread.start({}))

    def recover(self, run: Run) -> Outcome:
        return self._outcome(run, self._thread.recover())

    def reply(self, run: Run, asked: Asked, answer: str) -> Outcome:
        question = Interrupt(asked.prompt, asked.address["interrupt"])
        return self._outcome(run, self._thread.answer(question, answer))

    def fork(self, run: Run, asked: Asked) -> Outcome:
        return self._outcome(run, self._thread.fork(asked.address["checkpoint"]["checkpoint_id"]))

    def fork_with_answer(self, run: Run, asked: Asked, answer: str) -> Outcome:
        forked = self.fork(run, asked)
        questions = forked.questions if isinstance(forked, Parked) else ()
        again = next((each for each in questions if each.prompt == asked.prompt), None)
        return self.reply(run, again, answer) if again else forked

    def _outcome(self, run: Run, result: dict[str, Any]) -> Outcome:
        if "__interrupt__" in result:
            return parked(result, self._graph.get_state(self._config(run)))
        return Finished(result)
