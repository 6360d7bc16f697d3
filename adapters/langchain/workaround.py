"""Runs the scenarios through `recipe.py`."""

from collections.abc import Awaitable, Sequence
from typing import Any

from resume_conformance import AgentRun, Asked, Decision, Outcome, Parked
from resume_conformance.adapters.langchain import recipe
from resume_conformance.adapters.langchain.agent import (
    LangChainAgent,
    by_interrupt,
    outcome,
    parked_at,
)


class WithRecipe(LangChainAgent):
    middleware = (recipe.whole_answers_only,)
    asynchronous = False

    def assemble(self, run: AgentRun, saver: Any, served: Sequence[Any] = ()) -> None:
        super().assemble(run, saver, served)
        kind = recipe.AsyncThread if self.asynchronous or run.mcp else recipe.Thread
        self.thread = kind(self.agent, run.id)

    def send_message(self, run: AgentRun, text: str) -> Any:
        return _ending(self.thread.say(text))

    def recover(self, run: AgentRun) -> Any:
        return _ending(self.thread.recover())

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Any:
        return _ending(self.thread.decide(by_interrupt(decisions)))

    def release(self, run: AgentRun, asked: Asked) -> Any:
        return _ending(self.thread.release(asked.address))

    def fork(self, run: AgentRun, asked: Asked) -> Any:
        def fork_in(history: Any) -> Any:
            return _ending(self.thread.fork(parked_at(history, asked)["checkpoint_id"]))

        async def later() -> Any:
            return await fork_in([state async for state in self.agent.aget_state_history(thread)])

        thread = {"configurable": {"thread_id": run.id}}
        if self.thread.asynchronous:
            return later()
        return fork_in([*self.agent.get_state_history(thread)])


def _ending(result: Any) -> Outcome | Awaitable[Outcome]:
    async def later() -> Outcome:
        return _outcome(await result)

    return later() if isinstance(result, Awaitable) else _outcome(result)


def _outcome(result: dict[str, Any]) -> Outcome:
    if stop := result.get("__breakpoint__"):
        return Parked([Asked(c["args"]["order"], stop) for c in result["messages"][-1].tool_calls])
    return outcome(result)
