"""The calls that every LangGraph profile makes. A subclass supplies the saver."""

from collections.abc import Awaitable, Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, cast

# LangGraph would import these two during each worker's first call.
import langchain_core.tracers.context
import langchain_core.tracers.stdout  # noqa: F401
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.pregel import Pregel
from langgraph.types import Command, Durability, StateSnapshot

from resume_conformance import Adapter, Asked, Finished, Outcome, Parked, Run
from resume_conformance.adapters.langgraph.graph import breakpoints, state_graph
from resume_conformance.adapters.langgraph.writes import report_writes

Saver = BaseCheckpointSaver[Any]
Graph = Pregel[Any, Any, Any, Any]
Ending = Outcome | Awaitable[Outcome]

_INTERRUPTS = "__interrupt__"
_CHECKPOINT_KEYS = ("checkpoint_ns", "checkpoint_id")


class LangGraph(Adapter):
    supports = (
        "questions-in-one-step",
        "parallel",
        "parallel-questions",
        "dynamic-fan-out",
        "questions-at-once",
        "switch",
        "loop",
        "nested",
        "typed-state",
        "concurrent-replies",
        "concurrent-recovery",
        "kill-in-step",
        "write-faults",
        "named-start",
        "changing-question",
        "renamed-step",
    )
    settings: Mapping[str, Any] = {}
    """Added to the config of every call."""
    inspecting: Mapping[str, Any] = {}
    """Added to `configurable` for a call that only reads."""
    asynchronous = False

    def __init__(self, durability: Durability = "sync") -> None:
        self.durability = durability
        self._resources = ExitStack()

    def saver(self, run: Run) -> AbstractContextManager[Saver]:
        raise NotImplementedError

    def compile(self, run: Run, saver: Saver) -> Graph:
        builder = state_graph(run, self.asynchronous)
        return builder.compile(checkpointer=saver, interrupt_before=list(breakpoints(run)))

    def use(self, run: Run, saver: Saver) -> None:
        report_writes(run, saver, self.asynchronous)
        self._graph = self.compile(run, saver)

    def open(self, run: Run) -> Awaitable[None] | None:
        self.use(run, self._resources.enter_context(self.saver(run)))
        return None

    def close(self, run: Run) -> Awaitable[None] | None:
        self._resources.close()
        return None

    def start(self, run: Run) -> Ending:
        return self._invoke(run, {})

    def recover(self, run: Run) -> Ending:
        return self._invoke(run, None)

    def reply(self, run: Run, asked: Asked, answer: str) -> Ending:
        return self._invoke(run, Command(resume={asked.address["interrupt"]: answer}))

    def reply_unaddressed(self, run: Run, answer: str) -> Ending:
        return self._invoke(run, Command(resume=answer))

    def release(self, run: Run, asked: Asked) -> Ending:
        return self._invoke(run, None)

    def fork(self, run: Run, asked: Asked) -> Ending:
        return self._invoke(run, None, **asked.address["checkpoint"])

    def fork_with_answer(self, run: Run, asked: Asked, answer: str) -> Ending:
        command: Command[Any] = Command(resume={asked.address["interrupt"]: answer})
        return self._invoke(run, command, **asked.address["checkpoint"])

    def _config(self, run: Run, **configurable: Any) -> RunnableConfig:
        config = {**self.settings, "configurable": {"thread_id": run.id, **configurable}}
        return cast(RunnableConfig, config)

    def _invoke(self, run: Run, given: Any, **checkpoint: Any) -> Ending:
        config, head = self._config(run, **checkpoint), self._config(run, **self.inspecting)
        if self.asynchronous:
            return self._ainvoke(run, given, config, head)
        result = self._graph.invoke(given, config, durability=self.durability)
        if _may_wait(run, result):
            return outcome(run, result, self._graph.get_state(head))
        return Finished(result)

    async def _ainvoke(
        self, run: Run, given: Any, config: RunnableConfig, head: RunnableConfig
    ) -> Outcome:
        result = await self._graph.ainvoke(given, config, durability=self.durability)
        if _may_wait(run, result):
            return outcome(run, result, await self._graph.aget_state(head))
        return Finished(result)


class InMemory(LangGraph):
    lacks = dict.fromkeys(
        ("copy-store", "damage-store", "erase-store"),
        "InMemorySaver keeps nothing outside its process",
    )

    def saver(self, run: Run) -> AbstractContextManager[Saver]:
        return nullcontext(InMemorySaver())


def _may_wait(run: Run, result: Mapping[str, Any] | None) -> bool:
    return _INTERRUPTS in (result or {}) or bool(breakpoints(run))


def outcome(run: Run, result: Mapping[str, Any], snapshot: StateSnapshot) -> Outcome:
    """`invoke` does not say that it stopped at a static breakpoint. The snapshot does."""
    if result.get(_INTERRUPTS):
        return parked(result, snapshot)
    stops = [question for node, question in breakpoints(run).items() if node in snapshot.next]
    return Parked([Asked(run.prompt(q, result)) for q in stops]) if stops else Finished(result)


def parked(result: Mapping[str, Any], snapshot: StateSnapshot) -> Parked:
    """The questions are those that `invoke` returned. The snapshot only says where to fork."""
    checkpoint = {key: snapshot.config["configurable"].get(key) for key in _CHECKPOINT_KEYS}
    prompts = {each.id: each.value for each in result[_INTERRUPTS]}
    return Parked(
        [Asked(text, {"interrupt": id_, "checkpoint": checkpoint}) for id_, text in prompts.items()]
    )
