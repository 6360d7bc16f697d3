"""Runs the scenarios through `recipe.py`."""

from collections.abc import Awaitable
from functools import partial
from typing import Any

from langgraph.types import Interrupt, StateSnapshot

from resume_conformance import Asked, Finished, Outcome, Parked, Run, state_model
from resume_conformance.adapters.langgraph import recipe
from resume_conformance.adapters.langgraph.adapter import Ending, Graph, LangGraph, Saver, parked
from resume_conformance.adapters.langgraph.graph import breakpoints, state_graph
from resume_conformance.adapters.langgraph.sqlite import OnSqlite


class ThroughRecipe(LangGraph):
    """A subclass supplies the saver."""

    lacks = {"unaddressed-reply": "with the recipe, an answer always names its question"}  # noqa: RUF012

    def compile(self, run: Run, saver: Saver) -> Graph:
        schema = state_model(run)
        checked = partial(recipe.checked, schema=schema)
        builder = state_graph(run, self.asynchronous, checked, recipe.add_router)
        graph = builder.compile(checkpointer=saver, interrupt_before=list(breakpoints(run)))
        kind = recipe.AsyncThread if self.asynchronous else recipe.Thread
        self._thread = kind(graph, run.id, schema=schema)
        return graph

    def start(self, run: Run) -> Ending:
        return self._ending(run, self._thread.start({}))

    def recover(self, run: Run) -> Ending:
        return self._ending(run, self._thread.recover())

    def reply(self, run: Run, asked: Asked, answer: str) -> Ending:
        question = Interrupt(asked.prompt, asked.address["interrupt"])
        return self._ending(run, self._thread.answer(question, answer))

    def release(self, run: Run, asked: Asked) -> Ending:
        return self._ending(run, self._thread.release(asked.address))

    def fork(self, run: Run, asked: Asked) -> Ending:
        return self._ending(run, self._thread.fork(asked.address["checkpoint"]["checkpoint_id"]))

    def fork_with_answer(self, run: Run, asked: Asked, answer: str) -> Ending:
        def answered(forked: Any) -> Any:
            questions = forked.questions if isinstance(forked, Parked) else ()
            again = next((each for each in questions if each.prompt == asked.prompt), None)
            return self.reply(run, again, answer) if again else forked

        async def later(forking: Awaitable[Outcome]) -> Any:
            ending = answered(await forking)
            return await ending if isinstance(ending, Awaitable) else ending

        forked = self.fork(run, asked)
        return later(forked) if isinstance(forked, Awaitable) else answered(forked)

    def _ending(self, run: Run, result: Any) -> Ending:
        async def later() -> Outcome:
            return _outcome(run, await result, await self._graph.aget_state(self._config(run)))

        if self.asynchronous:
            return later()
        return _outcome(run, result, self._graph.get_state(self._config(run)))


class WithRecipe(ThroughRecipe, OnSqlite):
    pass


def _outcome(run: Run, result: dict[str, Any], snapshot: StateSnapshot) -> Outcome:
    if "__breakpoint__" in result:
        stops = [question for node, question in breakpoints(run).items() if node in snapshot.next]
        return Parked([Asked(run.prompt(q, result), result["__breakpoint__"]) for q in stops])
    return parked(result, snapshot) if "__interrupt__" in result else Finished(result)
