"""A LlamaIndex `FunctionAgent` that survives crashes, duplicate answers and races. Copy this file.

    agent = SavedAgent(llm=llm, tools=tools, path=Path("order-1.json"), needs_approval={"send"})
    (key,) = (await agent.say("Send order 17.")).calls  # a `Waiting`, or else the agent's output
    output = await agent.decide({key: True})
    output = await agent.recover()  # after a crash, in a new process

It saves each answer of the model, decision and result before that is acted on, and a recovery
replays them. It saves no `Context`, so tools must not wait for events or keep state in one. A tool
that was cut short runs again with the same arguments, so it still needs an idempotency key. The
lock is a file, so it holds on one machine.
"""

import asyncio
import fcntl
import json
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

from llama_index.core.agent.workflow import AgentOutput, FunctionAgent, ToolCall, ToolCallResult
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.tools import ToolOutput, ToolSelection
from workflows import Context, step


class Refused(Exception):
    """The message or the decisions do not fit what the agent waits for. Neither was saved."""


class Waiting(Exception):
    """No call of the model's answer runs until each of these `calls` has its decision."""

    def __init__(self, calls: dict[str, ToolSelection]) -> None:
        self.calls = calls


class SavedAgent(FunctionAgent):
    """One conversation. Use `say`, `decide` and `recover` in place of `run`."""

    path: Path
    needs_approval: frozenset[str] = frozenset()

    async def say(self, text: str) -> Any:
        async with self._locked():
            memory = ChatMemoryBuffer.from_defaults(llm=self.llm)
            # The replay fills the memory, and finishes the last turn if it was cut short.
            if self.path.exists() and isinstance(await self._replay(memory), Waiting):
                raise Refused("a tool call waits for a decision: recover() shows it")
            history = await memory.aget_all()
            self.save({"history": history, "message": text})
            return await self._replay()

    async def decide(self, decisions: Mapping[str, bool]) -> Any:
        async with self._locked():
            waiting = await self._replay()
            if not isinstance(waiting, Waiting) or decisions.keys() - waiting.calls.keys():
                raise Refused("a call has had its decision, or never asked for one")
            self.save(self._load() | {f"approved {key}": yes for key, yes in decisions.items()})
            return await self._replay()

    async def recover(self) -> Any:
        async with self._locked():
            return await self._replay()

    async def take_step(self, ctx: Any, *args: Any, **kwargs: Any) -> AgentOutput:
        before = [*await ctx.store.get(self.scratchpad_key, default=[])]
        if (key := f"answer {len(before)}") not in self._load():
            output = await super().take_step(ctx, *args, **kwargs)
            for block in output.response.blocks:
                if isinstance(arguments := getattr(block, "tool_kwargs", None), str):
                    json.loads(arguments or "{}")  # Raises if the stream ended inside them.
            self.save(self._load() | {key: (output.response, output.tool_calls)})
        saved = self._load()
        message, calls = ChatMessage(**saved[key][0]), [ToolSelection(**c) for c in saved[key][1]]
        await ctx.store.set(self.scratchpad_key, [*before, message])
        gated = {await self._key(ctx, c): c for c in calls if c.tool_name in self.needs_approval}
        if waiting := {key: c for key, c in gated.items() if f"approved {key}" not in saved}:
            raise Waiting(waiting)
        return AgentOutput(response=message, tool_calls=calls, current_agent_name=self.name)

    @step
    async def call_tool(self, ctx: Context, ev: ToolCall) -> ToolCallResult:
        key, saved = await self._key(ctx, ev), self._load()
        output: dict[str, Any]
        if saved.get(f"approved {key}", ev.tool_name not in self.needs_approval) is not True:
            output, direct = {"content": "The user said no."}, False
        elif f"result {key}" in saved:
            output, direct = saved[f"result {key}"]
        else:
            result: ToolCallResult = await super().call_tool(ctx, ev)
            output = result.tool_output.model_dump(mode="json", include={"blocks", "is_error"})
            self.save(self._load() | {f"result {key}": (output, result.return_direct)})
            return result
        given = ToolOutput(ev.tool_name, raw_input=ev.tool_kwargs, **output)
        return ToolCallResult(**ev.model_dump(), tool_output=given, return_direct=direct)

    async def _key(self, ctx: Context, call: ToolCall | ToolSelection) -> str:
        """Some providers repeat ids, so it also names the call's place and its arguments."""
        place = len(self._load()["history"]) + len(await ctx.store.get(self.scratchpad_key))
        return f"{place} {call.tool_id} {call.tool_name} {call.tool_kwargs}"

    async def _replay(self, memory: ChatMemoryBuffer | None = None) -> Any:
        saved = self._load()
        history = [ChatMessage(**each) for each in saved["history"]]
        try:
            return await self.run(user_msg=saved["message"], chat_history=history, memory=memory)
        except Waiting as waiting:
            return waiting

    def _load(self) -> dict[str, Any]:
        return dict(json.loads(self.path.read_text()))

    def save(self, record: dict[str, Any]) -> None:
        draft = Path(f"{self.path}.draft")
        draft.write_text(json.dumps(record, default=lambda model: model.model_dump(mode="json")))
        draft.replace(self.path)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        # The system releases this lock when its process dies.
        with Path(f"{self.path}.lock").open("w") as file:
            while True:
                try:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    break
                except BlockingIOError:
                    await asyncio.sleep(0.05)
            yield
