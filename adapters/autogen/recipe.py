"""An AutoGen team that survives crashes, duplicate requests and races. Copy this file.

    stop = HandoffTermination("user") | TextMentionTermination("DONE")
    saved = SavedTeam(Swarm([clerk], termination_condition=stop), [clerk], Path("order-1.json"))
    question = await saved.start(TextMessage(source="user", content="Pay order 17."))
    await saved.answer(question.id, HandoffMessage(source="user", target="clerk", content="yes"))
    await saved.recover()  # after a crash or an exception, in any process

It saves each answer of a model, result of a tool and response of an agent before that is acted on,
and a recovery replays them. Give it a new team, and every agent, those of inner teams too. A tool
that cannot tell whether its call took effect should raise one of `IN_DOUBT`.

Not covered:
- A tool that was cut short runs again with the same arguments, so it needs an idempotency key. So
  does an agent of your own class, and an agent inside a tool starts again.
- A model may call a tool without asking first. Keep that tool from the agent that asks.
- Streaming to the caller, and machines that do not share the file's locks.
"""

import asyncio
import fcntl
import json
import os
from collections import Counter
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from weakref import WeakSet

from autogen_agentchat.base import ChatAgent, Response, Team
from autogen_agentchat.messages import BaseChatMessage
from autogen_core import SingleThreadedAgentRuntime
from autogen_core.models import CreateResult
from autogen_core.tools import TextResultContent, ToolResult

# These stop the run, and a recovery repeats the call. The model hears of a tool's other errors.
IN_DOUBT = (ConnectionError, TimeoutError)
_AGAIN = "Not run: you have just made this call. Make it once more if you need it twice."


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


@dataclass
class Record:
    team: Any
    """The team's state before `task`, or once it has stopped."""
    task: Any = None
    responses: dict[str, Any] = field(default_factory=dict)
    """What agents, models and tools have given since."""
    stopped_on: Any = None
    """The last message, once the team has ended or waits for the user."""
    first_task: Any = None


class SavedTeam:
    """Each method returns the message on which the team stopped, such as a handoff to the user."""

    def __init__(self, team: Any, agents: Iterable[ChatAgent], path: Path, types: Any = ()) -> None:
        """`types` are the custom message types that only inner teams know."""
        self._team, self._path, self._messages = team, path, team._message_factory
        for kind in types:
            if not self._messages.is_registered(kind):
                self._messages.register(kind)
        if team._max_turns == 1 and team._termination_condition:
            team._max_turns = None  # It would stop the team before its condition is met.
        self._teams: list[Any] = []
        self._watch_team(team, agents := set(agents))
        for agent in agents:
            self._watch_agent(agent)

    async def start(self, task: BaseChatMessage) -> Any:
        """Given again, it goes on with its run."""
        async with _locked(self._path):
            first = task.model_dump(mode="json", exclude={"id", "created_at"})
            if self._path.exists():
                record = self._load()
            else:
                record = Record(await self._team.save_state(), task.dump(), first_task=first)
            if record.first_task != first:
                raise FileExistsError(f"{self._path} holds another run: recover() goes on with it")
            return await self._run(record)

    async def recover(self) -> Any:
        async with _locked(self._path):
            return await self._run(self._load())

    async def answer(self, question_id: str, answer: BaseChatMessage) -> Any:
        """Go on with a reply to the message with that id, which must be the last."""
        async with _locked(self._path):
            if (await self._run(self._load())).id != question_id:
                raise QuestionNotOpen(question_id)
            last = self._record
            return await self._run(Record(last.team, answer.dump(), first_task=last.first_task))

    async def _run(self, record: Record) -> Any:
        self._record, self._replayed = record, set(record.responses)
        if not record.stopped_on:
            self._calls: Counter[str] = Counter()
            self._failure: Exception | None = None
            for team in self._teams:  # After an exception, reset() leaves a speaker waited for.
                team._runtime = SingleThreadedAgentRuntime(ignore_unhandled_exceptions=False)
                team._initialized, team._embedded_runtime = False, True
            await self._team.reset()
            if record.team:
                await self._team.load_state(record.team)
            result = await self._team.run(task=record.task and self._messages.create(record.task))
            state, last = await self._team.save_state(), result.messages[-1].dump()
            _wind_back(self._team, state["agent_states"][self._team._group_chat_manager_name])
            self._record = Record(state, stopped_on=last, first_task=record.first_task)
            self._save()
        return self._messages.create(self._record.stopped_on)

    def _watch_team(self, team: Any, agents: set[ChatAgent]) -> None:
        self._teams.append(team)
        self._watch_model(team)  # A selector's model must not pick another speaker in a replay.
        for member in team._participants:
            if isinstance(member, Team):
                self._watch_team(member, agents)
            elif member not in agents or "on_messages_stream" in vars(member):
                raise ValueError(f"{member.name} must be in `agents`, and in no other SavedTeam")

    def _watch_agent(self, agent: Any) -> None:
        speak = agent.on_messages_stream

        async def speak_once(*args: Any) -> AsyncIterator[Any]:
            self._calls[agent.name] += 1
            key = self._turn(agent)
            if key in self._record.responses:
                message, state, *events = self._record.responses[key]
                await agent.load_state(state)
                said: Any = [self._messages.create(each) for each in (message, *events)]
                yield Response(chat_message=said[0], inner_messages=said[1:])
                return
            self._save()  # Only now, so that a task which the team refuses is not kept.
            async for item in speak(*args):
                if self._failure:
                    raise self._failure
                if isinstance(item, Response):
                    state, events = await agent.save_state(), [*(item.inner_messages or ())]
                    self._save({key: [item.chat_message, state, *events]})
                yield item

        vars(agent)["on_messages_stream"] = speak_once
        self._watch_model(agent)
        if hasattr(agent, "_workbench"):
            agent._workbench = [self._saved_tools(agent, each) for each in agent._workbench]

    def _watch_model(self, owner: Any) -> None:
        if not (client := getattr(owner, "_model_client", None)):
            return

        async def create(*args: Any, **request: Any) -> CreateResult:
            if (key := self._next_answer(owner)) not in self._record.responses:
                self._save({key: _whole(await client.create(*args, **request))})
            return CreateResult.model_validate(self._record.responses[key])

        async def create_stream(*args: Any, **request: Any) -> AsyncIterator[CreateResult]:
            if (key := self._next_answer(owner)) not in self._record.responses:
                parts = [part async for part in client.create_stream(*args, **request)]
                self._save({key: _whole(parts[-1])})
            yield CreateResult.model_validate(self._record.responses[key])

        owner._model_client = copy(client)  # Others may share the client.
        vars(owner._model_client).update(create=create, create_stream=create_stream)

    def _saved_tools(self, agent: Any, workbench: Any) -> Any:
        def describe(error: Exception) -> Any:
            if isinstance(error, IN_DOUBT):
                raise error
            return type(workbench)._format_errors(workbench, error)

        async def call_tool(name: str, **call: Any) -> ToolResult:
            turn, what = self._turn(agent), f"{name} {call['arguments']}"
            answer, before = (f"{turn} answer {self._calls[turn] - back}" for back in (0, 1))
            key = f"{answer} {call['call_id']} {what}"  # Some providers repeat ids.
            # If the model's first answer after a crash repeats its last call, it must confirm that.
            again = answer not in self._replayed and any(
                each.startswith(f"{before} ") and each.endswith(what) for each in self._replayed
            )
            try:
                if key not in self._record.responses:
                    told = ToolResult(name=name, result=[TextResultContent(content=_AGAIN)])
                    self._save({key: told if again else await workbench.call_tool(name, **call)})
            except Exception as error:  # Raised from here, it would hang the agent.
                self._failure = error
                return ToolResult(name=name, result=[], is_error=True)
            return ToolResult.model_validate(self._record.responses[key])

        vars(workbench)["_format_errors"] = describe
        return SimpleNamespace(list_tools=workbench.list_tools, call_tool=call_tool)

    def _turn(self, owner: Any) -> str:
        return f"{owner.name}:{self._calls[owner.name]}"

    def _next_answer(self, owner: Any) -> str:
        self._calls[turn := self._turn(owner)] += 1
        return f"{turn} answer {self._calls[turn]}"

    def _load(self) -> Record:
        return Record(**json.loads(self._path.read_text()))

    def _save(self, responses: dict[str, Any] | None = None) -> None:
        record = vars(self._record) | {"responses": self._record.responses | (responses or {})}
        draft = Path(f"{self._path}.draft")
        draft.write_text(json.dumps(record, default=lambda model: model.model_dump(mode="json")))
        draft.replace(self._path)
        self._record = self._load()


def _wind_back(team: Any, manager: dict[str, Any]) -> None:
    """A GraphFlow forgets to save which edges have fired, so a loaded loop would end early."""
    for name in manager.get("ready", ()):
        for group, edges in team._graph.get_remaining_map().get(name, {}).items():
            manager["remaining"][name][group] = manager["remaining"][name][group] or edges
            manager["enqueued_any"][name][group] = False


def _whole(answer: CreateResult) -> CreateResult:
    if isinstance(answer.content, list) and _cut_short(answer):
        raise ConnectionError("the model's answer was cut short: recover() asks again")
    return answer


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
