"""LangChain's `create_agent`, with `HumanInTheLoopMiddleware` and `SqliteSaver`."""

import sqlite3
from collections import defaultdict
from collections.abc import Awaitable, Iterable, Mapping, Sequence
from typing import Annotated, Any

import aiosqlite
from langchain.agents import create_agent
from langchain.agents import middleware as agent_middleware
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain.tools import BaseTool, InjectedToolCallId, tool
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.types import Command
from pydantic import SecretStr

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Asked,
    Damage,
    Decision,
    Finished,
    Outcome,
    Parked,
    SubAgent,
    Tool,
)
from resume_conformance.adapters.langchain import mcp_tools
from resume_conformance.adapters.langgraph.sqlite import damage_newest
from resume_conformance.adapters.langgraph.writes import report_writes

DATABASE = "threads.sqlite"
_RETRIES: Any = getattr(agent_middleware, "ModelRetryMiddleware", None)
_Ending = Outcome | Awaitable[Outcome]


class LangChainAgent(AgentAdapter):
    supports = (
        "edited-arguments",
        "sub-agent",
        "streaming",
        "concurrent-replies",
        "write-faults",
        "named-start",
        "typed-state",
        "cancel",
        "retries",
        "mcp",
    )
    lacks: Mapping[Ability, str] = {
        "handoff": "the docs leave a handoff to tools and state of the application's own",
        **({} if _RETRIES else {"retries": "this release has no ModelRetryMiddleware"}),
        **mcp_tools.LACKS,
    }
    middleware: Sequence[Any] = ()
    review: Mapping[str, Any] = {}

    def __init__(self, durability: str | None = None) -> None:
        self.durability = durability

    def open(self, run: AgentRun) -> Any:
        if run.mcp:
            return self._open_for_mcp(run)
        saver = SqliteSaver(sqlite3.connect(run.store / DATABASE, check_same_thread=False))
        report_writes(run, saver, asynchronous=False)
        return self.assemble(run, saver)

    async def _open_for_mcp(self, run: AgentRun) -> None:
        """MCP tools can only be awaited, and so the saver must be too."""
        saver = AsyncSqliteSaver(await aiosqlite.connect(run.store / DATABASE))
        report_writes(run, type(saver), asynchronous=True)
        self.assemble(run, saver, await mcp_tools.served(run.tools))

    def assemble(self, run: AgentRun, saver: Any, served: Sequence[BaseTool] = ()) -> None:
        tools = [*(served or map(_tool, run.tools))]
        if sub := run.sub_agent:
            tools.append(_as_tool(sub, self._build(run, sub.tools, map(_tool, sub.tools))))
        stops = ["tools"] if run.breakpoint else None
        self.agent = self._build(run, run.tools, tools, checkpointer=saver, interrupt_before=stops)

    def _build(
        self, run: AgentRun, given: Sequence[Tool], tools: Iterable[BaseTool], **settings: Any
    ) -> Any:
        model = ChatOpenAI(
            model="any", base_url=run.model_url, api_key=SecretStr("none"), streaming=run.streaming
        )
        gated: dict[str, Any] = {each.name: each.needs_approval for each in given}
        middleware: list[Any] = (
            [] if run.breakpoint else [HumanInTheLoopMiddleware(gated, **self.review)]
        )
        if run.retries:
            middleware.append(_RETRIES(max_retries=3, initial_delay=0))
        middleware += self.middleware
        return create_agent(model, [*tools], middleware=middleware, **settings)

    def start(self, run: AgentRun) -> _Ending:
        return self.send_message(run, run.message)

    def send_message(self, run: AgentRun, text: str) -> _Ending:
        return self.invoke(run, {"messages": [("user", text)]})

    def recover(self, run: AgentRun) -> _Ending:
        return self.invoke(run, None)

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> _Ending:
        return self.invoke(run, Command(resume={"decisions": [*map(_answer, decisions)]}))

    def fork(self, run: AgentRun, asked: Asked) -> _Ending:
        history = self.agent.get_state_history({"configurable": {"thread_id": run.id}})
        return self.invoke(run, None, **parked_at(history, asked))

    def damage_store(self, run: AgentRun, damage: Damage) -> bool:
        return damage_newest(run.store / DATABASE, damage)

    def release(self, run: AgentRun, asked: Asked) -> _Ending:
        return self.invoke(run, None)

    def invoke(self, run: AgentRun, given: Any, **checkpoint: Any) -> _Ending:
        config = {"configurable": {"thread_id": run.id, **checkpoint}}
        saving = {"durability": self.durability}
        if run.mcp:
            return _later(self.agent.ainvoke(given, config, **saving))
        if run.streaming:
            parts = self.agent.stream(given, config, stream_mode=["messages", "updates"], **saving)
            updates = [part for mode, part in parts if mode == "updates"]
        else:
            updates = [self.agent.invoke(given, config, **saving)]
        return at_breakpoint(updates[-1]) if run.breakpoint else outcome(*updates)


class PerCall(LangChainAgent):
    """Each call has an interrupt of its own, and its answer names it."""

    review: Mapping[str, Any] = {"interrupt_mode": "per_call"}

    def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> _Ending:
        answers = {each.asked.address["interrupt"]: _answer(each) for each in decisions}
        return self.invoke(run, Command(resume=answers))


def parked_at(history: Iterable[Any], asked: Asked) -> Any:
    """The address of the newest checkpoint at which this call waited."""
    id_ = asked.address["interrupt"]
    parked = next(state for state in history if any(i.id == id_ for i in state.interrupts))
    return parked.config["configurable"]


def at_breakpoint(result: dict[str, Any]) -> Outcome:
    """A run that has stopped before its tools ends with the model's calls."""
    calls = getattr(result["messages"][-1], "tool_calls", ())
    return Parked([Asked(call["args"]["order"]) for call in calls]) if calls else Finished(None)


def outcome(*results: dict[str, Any]) -> Outcome:
    asked = [
        Asked(action["args"]["order"], {"interrupt": interrupt.id, "tool": action["name"]})
        for result in results
        for interrupt in result.get("__interrupt__", ())
        for action in interrupt.value.get("action_requests", [interrupt.value])
    ]
    return Parked(asked) if asked else Finished(None)


async def _later(result: Awaitable[dict[str, Any]]) -> Outcome:
    return outcome(await result)


def by_interrupt(decisions: Sequence[Decision]) -> dict[str, list[dict[str, Any]]]:
    answers = defaultdict(list)
    for decision in decisions:
        answers[decision.asked.address["interrupt"]].append(_answer(decision))
    return answers


def _tool(given: Tool) -> BaseTool:
    # ToolRuntime has the id too, but building its schema takes a third of a worker's time.
    @tool(given.name, description=given.description)
    def call(order: str, call_id: Annotated[str, InjectedToolCallId]) -> str:
        return given.call(order, call_id)

    return call


def _as_tool(sub_agent: SubAgent, inner: Any) -> BaseTool:
    @tool(sub_agent.name, description=sub_agent.description)
    def call(request: str) -> str:
        return str(inner.invoke({"messages": [("user", request)]})["messages"][-1].content)

    return call


def _answer(decision: Decision) -> dict[str, Any]:
    if decision.edited is None:
        return {"type": "approve" if decision.approved else "reject"}
    action = {"name": decision.asked.address["tool"], "args": {"order": decision.edited}}
    return {"type": "edit", "edited_action": action}
