"""An AutoGen `AssistantAgent` that survives crashes and duplicate requests. Copy this file.

    agent = SavedAgent(Path("order-1.json"), "clerk", client, [pay], max_tool_iterations=10)
    result = await agent.say("Pay order 17.")
    result = await agent.recover()  # after a crash or an exception, in any process

Each answer of the model is saved before its tools run, and each result before the model sees it.
A recovery replays them. A tool that cannot tell whether its call took effect should raise one of
`IN_DOUBT`. For the tools of an MCP server, pass those of `mcp_server_tools`.

Not covered:
- A tool that was cut short runs again with the same arguments, so it needs an idempotency key.
- Approvals and workbenches, for which there is the team's recipe, and an agent inside a tool.
- A connection to an MCP server that is lost in a call. The model hears of it, and may call again.
- Streaming to the caller, and machines that do not share the file's locks.
"""

import asyncio
import fcntl
import json
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any
from weakref import WeakSet

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import TaskResult
from autogen_core import CacheStore, CancellationToken
from autogen_core.models import ChatCompletionClient
from autogen_core.tools import BaseTool, FunctionTool, StaticWorkbench, ToolResult
from autogen_ext.models.cache import ChatCompletionCache

# These stop the run, and a recovery repeats the call. The model hears of a tool's other errors.
IN_DOUBT = (ConnectionError, TimeoutError)


class Journal(CacheStore[Any]):
    """Answers are filed by their order, so a prompt that holds the time still finds its own."""

    def __init__(self, path: Path) -> None:
        self.path, self.answers = path, 0
        self.record: dict[str, Any] = {}
        self.failure: Exception | None = None

    def get(self, key: str, default: Any = None) -> Any:
        if self.failure:
            raise self.failure
        self.answers += 1
        return self.record.get(f"answer {self.answers}", default)

    def set(self, key: str, value: Any) -> None:
        answer = value[-1] if isinstance(value, list) else value  # A stream ends with the whole.
        if isinstance(answer.content, list) and _cut_short(answer):
            raise ConnectionError("the model's answer was cut short: recover() asks again")
        self.save(self.record | {f"answer {self.answers}": value})

    def save(self, record: dict[str, Any]) -> None:
        draft = Path(f"{self.path}.draft")
        draft.write_text(json.dumps(record, default=lambda model: model.model_dump(mode="json")))
        self.record = json.loads(draft.replace(self.path).read_text())


class SavedTools(StaticWorkbench):
    def __init__(self, tools: list[Any], journal: Journal) -> None:
        super().__init__(
            [t if isinstance(t, BaseTool) else FunctionTool(t, t.__doc__ or "") for t in tools]
        )
        self._journal = journal

    async def call_tool(self, name: str, *args: Any, **call: Any) -> ToolResult:
        # Some providers repeat ids, so the key names the answer and the arguments too.
        key = f"result {self._journal.answers} {call['call_id']} {name} {call['arguments']}"
        try:
            if key not in self._journal.record:
                result = await super().call_tool(name, *args, **call)
                self._journal.save(self._journal.record | {key: result})
        except Exception as error:  # Raised from here, it would hang the agent.
            self._journal.failure = error
            return ToolResult(name=name, result=[], is_error=True)
        return ToolResult.model_validate(self._journal.record[key])

    def _format_errors(self, error: Exception) -> str:
        if isinstance(error, IN_DOUBT):
            raise error
        return super()._format_errors(error)


class SavedAgent:
    """One conversation. `settings` are those of `AssistantAgent`."""

    def __init__(
        self, path: Path, name: str, client: ChatCompletionClient, tools: list[Any], **settings: Any
    ) -> None:
        self.journal = journal = Journal(path)
        model, workbench = ChatCompletionCache(client, journal), SavedTools(tools, journal)
        self._agent = AssistantAgent(name, model, workbench=workbench, **settings)

    async def say(self, text: str, message_id: object = None) -> TaskResult:
        """A known `message_id` is taken for a retry. Without one, so is the last text again."""
        named = None if message_id is None else str(message_id)
        async with _locked(self.journal.path):
            ids = []
            if self.journal.path.exists():
                # This restores the agent, and finishes the last task if it was cut short.
                result, ids = await self._run(), self.journal.record.get("ids", [])
                if named in ids if named else text == self.journal.record["task"]:
                    return result
            state = await self._agent.save_state()
            self.journal.save({"state": state, "task": text, "ids": [*ids, named]})
            return await self._run()

    async def recover(self) -> TaskResult:
        async with _locked(self.journal.path):
            return await self._run()

    async def _run(self) -> TaskResult:
        journal, token = self.journal, CancellationToken()
        journal.record = json.loads(journal.path.read_text())
        journal.answers, journal.failure = 0, None
        await self._agent.load_state(journal.record["state"])
        try:
            result = await self._agent.run(task=journal.record["task"], cancellation_token=token)
        finally:  # No tool may go on without the lock.
            token.cancel()
        if journal.failure:
            raise journal.failure
        return result


def _cut_short(answer: Any) -> bool:
    try:
        for call in answer.content:
            json.loads(call.arguments)
    except ValueError:
        return True
    return answer.finish_reason in ("length", "content_filter")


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
