"""A LlamaIndex `FunctionAgent` that survives crashes, duplicate requests and races. Copy this file.

    agent = SavedAgent(llm=llm, tools=[pay], path=Path("order-1.json"), needs_approval={"pay"})
    (key,) = (await agent.say("Pay order 17.")).calls  # a `Waiting`, or else the agent's output
    output = await agent.decide({key: True})
    output = await agent.recover()  # after a crash or an exception, in any process

It saves each answer of the model, decision and result before that is acted on, and a recovery
replays them. A tool that cannot tell whether its call took effect should raise one of `IN_DOUBT`.

Not covered:
- A tool that was cut short runs again with the same arguments, so it needs an idempotency key.
- A tool that takes the `Context`, which is not saved. It raises here.
- A lost connection to an MCP server. Add what your client then raises to `IN_DOUBT`.
- Arguments of the wrong type, which LlamaIndex hands to the tool unchecked.
- Edited arguments, an agent inside a tool, and handoffs in an `AgentWorkflow`.
- Streaming to the caller, and machines that do not share the file's locks.
"""

import asyncio
import fcntl
import json
import os
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from llama_index.core.agent.workflow import AgentOutput, FunctionAgent, ToolCall, ToolCallResult
from llama_index.core.llms import ChatMessage
from llama_index.core.memory import ChatMemoryBuffer
from llama_index.core.tools import ToolOutput, ToolSelection
from workflows import Context, step

# These stop the run, and a recovery repeats the call. The model hears of a tool's other errors.
IN_DOUBT = (ConnectionError, TimeoutError)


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

    async def say(self, text: str, message_id: object = None) -> Any:
        """A known `message_id` is taken for a retry. Without one, so is the last text again."""
        named = None if message_id is None else str(message_id)
        async with _locked(self.path):
            memory, ids = ChatMemoryBuffer.from_defaults(llm=self.llm), []
            if self.path.exists():
                # The replay fills the memory, and finishes the last turn if it was cut short.
                output, ids = await self._replay(memory), self._load().get("ids", [])
                if named in ids if named else text == self._load()["message"]:
                    return output
                if isinstance(output, Waiting):
                    raise Refused("a tool call waits for a decision: recover() shows it")
            history = await memory.aget_all()
            self.save({"history": history, "message": text, "ids": [*ids, named]})
            return await self._replay()

    async def decide(self, decisions: Mapping[str, bool]) -> Any:
        async with _locked(self.path):
            waiting = await self._replay()
            if not isinstance(waiting, Waiting) or decisions.keys() - waiting.calls.keys():
                raise Refused("a call has had its decision, or never asked for one")
            self.save(self._load() | {f"approved {key}": yes for key, yes in decisions.items()})
            return await self._replay()

    async def recover(self) -> Any:
        async with _locked(self.path):
            return await self._replay()

    async def take_step(self, ctx: Any, llm_input: Any, tools: Any, memory: Any) -> AgentOutput:
        if any(getattr(tool, "requires_context", False) for tool in tools):
            raise TypeError("a replay would not restore the Context that one of the tools takes")
        if unknown := self.needs_approval - {tool.metadata.name for tool in tools}:
            raise ValueError(f"needs_approval names no tool: {', '.join(unknown)}")
        before = [*await ctx.store.get(self.scratchpad_key, default=[])]
        if (key := f"answer {len(before)}") not in self._load():
            output = await super().take_step(ctx, llm_input, tools, memory)
            if output.tool_calls and _cut_short(output):
                raise ConnectionError("the model's answer was cut short: recover() asks again")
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
            if isinstance(error := result.tool_output.exception, IN_DOUBT):
                raise error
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
        handler = self.run(user_msg=saved["message"], chat_history=history, memory=memory)
        try:
            return await handler
        except Waiting as waiting:
            return waiting
        finally:  # No tool may go on without the lock.
            if not handler.is_done():
                await handler.cancel_run()

    def _load(self) -> dict[str, Any]:
        if "history" not in (record := dict(json.loads(self.path.read_text()))):
            raise ValueError(f"{self.path} is damaged: it holds no conversation")
        return record

    def save(self, record: dict[str, Any]) -> None:
        draft = Path(f"{self.path}.draft")
        draft.write_text(json.dumps(record, default=lambda model: model.model_dump(mode="json")))
        draft.replace(self.path)


def _cut_short(output: AgentOutput) -> bool:
    """LlamaIndex completes half a call by a guess, and does not say why the model stopped."""
    raw = output.raw if isinstance(output.raw, dict) else {}
    parts = [raw, raw.get("delta"), raw.get("response"), *raw.get("choices", ())]
    names = "finish_reason", "stop_reason", "status"
    reasons = {part.get(name) for part in parts if isinstance(part, dict) for name in names}
    try:
        for block in output.response.blocks:
            if isinstance(arguments := getattr(block, "tool_kwargs", None), str):
                json.loads(arguments or ("{}" if any(reasons) else ""))
    except ValueError:
        return True
    return bool(reasons & {"length", "max_tokens", "incomplete", "content_filter"})


# A lock ends with the last descriptor of its file, so a forked child must not keep a copy.
_LOCKS: WeakSet[Any] = WeakSet()
os.register_at_fork(after_in_child=lambda: [file.close() for file in _LOCKS])


@asynccontextmanager
async def _locked(path: Path) -> AsyncIterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{path}.lock").open("ab", buffering=0) as file:
        _LOCKS.add(file)
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            await asyncio.sleep(0.05)
        yield
