"""LlamaIndex's `FunctionAgent`, under the checkpoint loop that its docs give for any workflow."""

import asyncio
import json
import shutil
from collections.abc import Awaitable, Mapping, Sequence
from typing import Any
from uuid import uuid4

from llama_index.core.agent.workflow import AgentWorkflow, FunctionAgent
from llama_index.core.tools import FunctionTool, ToolOutput
from llama_index.core.utils import get_tokenizer
from llama_index.llms.openai_like import OpenAILike
from openai import AsyncOpenAI
from workflows import Context
from workflows.events import Event, HumanResponseEvent, InputRequiredEvent

from resume_conformance import (
    Ability,
    AgentAdapter,
    AgentRun,
    Asked,
    Decision,
    Finished,
    Outcome,
    Parked,
    Tool,
)
from resume_conformance.adapters.llama_index.agent_tools import LACKS_MCP, function_tool, tools_of
from resume_conformance.adapters.llama_index.releases import (
    TURNS_TO_SETTLE,
    Idle,
    ends_a_step,
    send_and_follow,
)

# An agent's memory needs it, and each worker would read its tables again.
get_tokenizer()


class Question(InputRequiredEvent):
    order: str


class Answer(HumanResponseEvent):
    order: str
    yes: bool
    edited: str | None


class LlamaIndexAgent(AgentAdapter):
    supports = (
        "streaming",
        "handoff",
        "typed-state",
        "cancel",
        "mcp",
        "retries",
        "edited-arguments",
    )
    lacks: Mapping[Ability, str] = {
        **LACKS_MCP,
        "sub-agent": "an agent that runs inside a tool keeps a context of its own; saving it and "
        "relaying its questions is the application's job",
        "breakpoint": "an agent pauses only where a tool waits for an event",
        "named-start": "no id finds a snapshot, so a second start is another run",
        "concurrent-replies": "storage is left to the application",
        **dict.fromkeys(
            ("write-faults", "damage-store", "erase-store"), "storage is left to the application"
        ),
    }

    async def open(self, run: AgentRun) -> None:
        llm, results = llm_of(run), _StraysFirst()

        def agent(given: Sequence[Tool], tools: list[FunctionTool], **names: Any) -> FunctionAgent:
            gated = {each.name for each in given if each.needs_approval}
            offered: list[Any] = [
                _asking(tool, results) if tool.metadata.name in gated else tool for tool in tools
            ]
            return FunctionAgent(llm=llm, tools=offered, streaming=run.streaming, **names)

        self.agent: FunctionAgent | AgentWorkflow
        if mate := run.teammate:
            first = agent(run.tools, await tools_of(run), name="first", description="Takes orders.")
            its_tools = [*map(function_tool, mate.tools)]
            second = agent(mate.tools, its_tools, name=mate.name, description=mate.description)
            self.agent = AgentWorkflow([first, second], root_agent="first")
        else:
            self.agent = agent(run.tools, await tools_of(run))
        self.saved = run.store / "snapshot.json"

    async def start(self, run: AgentRun) -> Outcome:
        return await self._follow(self.agent.run(run.message))

    async def send_message(self, run: AgentRun, text: str) -> Outcome:
        return await self._follow(self.agent.run(text, ctx=self._load()))

    async def recover(self, run: AgentRun) -> Outcome:
        return await self._follow(self.agent.run(ctx=self._load()))

    async def decide(self, run: AgentRun, decisions: Sequence[Decision]) -> Outcome:
        answers = [Answer(order=d.asked.prompt, yes=d.approved, edited=d.edited) for d in decisions]
        return await self._follow(self.agent.run(ctx=self._load()), *answers)

    async def fork(self, run: AgentRun, asked: Asked) -> Outcome:
        shutil.copy(run.store / asked.address, self.saved)
        return await self.recover(run)

    def _load(self) -> Context[Any]:
        return Context.from_dict(self.agent, json.loads(self.saved.read_bytes()))

    def _save(self, context: Context[Any]) -> dict[str, Any]:
        snapshot, partial = context.to_dict(), self.saved.with_suffix(".partial")
        partial.write_text(json.dumps(snapshot))
        partial.replace(self.saved)
        return snapshot

    async def _follow(self, handler: Any, *answers: Event) -> Outcome:
        async for event in send_and_follow(handler, *answers):
            if ends_a_step(event):
                self._save(handler.ctx)
            elif isinstance(event, Idle):
                # Only a snapshot lists the open questions.
                waiters = self._save(handler.ctx)["workers"]["call_tool"]["collected_waiters"]
                if waiters:
                    await handler.cancel_run()
                    kept = f"parked-{uuid4()}.json"  # A fork starts from this one.
                    shutil.copy(self.saved, self.saved.with_name(kept))
                    return Parked([Asked(each["waiter_id"], kept) for each in waiters])
        await handler
        self._save(handler.ctx)
        return Finished(None)


def llm_of(run: AgentRun) -> OpenAILike:
    retries: dict[str, Any] = {}
    if run.retries:
        # It also hands max_retries to a client that it builds, which would then do all the work.
        client = AsyncOpenAI(base_url=run.model_url, api_key="none")
        retries = {"max_retries": 4, "async_openai_client": client}
    return OpenAILike(
        model="scripted",
        api_base=run.model_url,
        api_key="none",
        is_chat_model=True,
        is_function_calling_model=True,
        **retries,
    )


class _StraysFirst:
    """Makes a race of LlamaIndex's fall the same way each time, and the worse one.

    A call that ran on another's yes gets a second result from its own no, and the agent takes
    whichever results come first. Here that call is always the faster. Until an answer has strayed,
    nothing is held.
    """

    def __init__(self) -> None:
        self._strays: list[asyncio.Future[ToolOutput]] = []

    async def result_of(self, call: Awaitable[ToolOutput], strayed: bool) -> ToolOutput:
        if strayed:
            self._strays.append(call := asyncio.ensure_future(call))
        result = await call
        if self._strays:
            await asyncio.wait(self._strays)
            # The agent first takes in the no, and then the stray result.
            for _ in range(TURNS_TO_SETTLE * (1 if strayed else 2)):
                await asyncio.sleep(0)
        return result


def _asking(tool: FunctionTool, results: _StraysFirst) -> FunctionTool:
    async def call(ctx: Context, order: str) -> str:
        answer = await ctx.wait_for_event(
            Answer,
            waiter_id=order,
            waiter_event=Question(order=order),
            requirements={"order": order},
        )
        if not answer.yes:
            return "The user said no."
        calling = tool.acall(order=answer.edited or order)
        return str(await results.result_of(calling, strayed=answer.order != order))

    return FunctionTool.from_defaults(async_fn=call, tool_metadata=tool.metadata)
