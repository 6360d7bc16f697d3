"""An AutoGen `AssistantAgent` that takes up a tool call after a crash. Copy this file.

    agent = SavedAgent(Path("order-1.json"), "clerk", client, tools, max_tool_iterations=10)
    result = await agent.say("Charge order 1.")
    result = await agent.recover()  # after a crash, in a new process

Each answer of the model is saved before its tools run, and each result before the model sees it.
A recovery replays them. A tool that was cut short runs again with the same arguments, so it still
needs an idempotency key. The lock is a file, so it holds on one machine.
"""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.base import TaskResult
from autogen_core import CacheStore
from autogen_core.models import ChatCompletionClient
from autogen_core.tools import BaseTool, StaticWorkbench, ToolResult
from autogen_ext.models.cache import ChatCompletionCache


class Journal(CacheStore[Any]):
    """Answers are filed by their order, so a prompt that holds the time still finds its own."""

    def __init__(self, path: Path) -> None:
        self.path, self.answers = path, 0
        self.record: dict[str, Any] = {}

    def get(self, key: str, default: Any = None) -> Any:
        self.answers += 1
        return self.record.get(f"answer {self.answers}", default)

    def set(self, key: str, value: Any) -> None:
        self.save(self.record | {f"answer {self.answers}": value})

    def save(self, record: dict[str, Any]) -> None:
        draft = Path(f"{self.path}.draft")
        draft.write_text(json.dumps(record, default=lambda model: model.model_dump(mode="json")))
        self.record = json.loads(draft.replace(self.path).read_text())


class SavedTools(StaticWorkbench):
    def __init__(self, tools: list[BaseTool[Any, Any]], journal: Journal) -> None:
        super().__init__(tools)
        self._journal = journal

    async def call_tool(self, name: str, *args: Any, **call: Any) -> ToolResult:
        # Some providers repeat ids, so the key names the answer and the arguments too.
        key = f"result {self._journal.answers} {call['call_id']} {name} {call['arguments']}"
        if key not in self._journal.record:
            result = await super().call_tool(name, *args, **call)
            self._journal.save(self._journal.record | {key: result})
        return ToolResult.model_validate(self._journal.record[key])


class SavedAgent:
    """One conversation. `settings` are those of `AssistantAgent`."""

    def __init__(
        self, path: Path, name: str, client: ChatCompletionClient, tools: list[Any], **settings: Any
    ) -> None:
        self.journal = journal = Journal(path)
        model, workbench = ChatCompletionCache(client, journal), SavedTools(tools, journal)
        self._agent = AssistantAgent(name, model, workbench=workbench, **settings)

    async def say(self, text: str) -> TaskResult:
        with self._locked():
            if self.journal.path.exists():
                # This restores the agent, and finishes the last task if it was cut short.
                await self._run()
            self.journal.save({"state": await self._agent.save_state(), "task": text})
            return await self._run()

    async def recover(self) -> TaskResult:
        with self._locked():
            return await self._run()

    async def _run(self) -> TaskResult:
        self.journal.record, self.journal.answers = json.loads(self.journal.path.read_text()), 0
        await self._agent.load_state(self.journal.record["state"])
        return await self._agent.run(task=self.journal.record["task"])

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Raises BlockingIOError while another call runs. A dead process holds no lock."""
        with Path(f"{self.journal.path}.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            yield
