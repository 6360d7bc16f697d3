"""A CrewAI `Agent` that survives crashes and duplicate requests. Copy this file.

    agent = Agent(role="Clerk", goal="Pay orders", backstory="A clerk.", llm=llm, tools=[pay])
    saved = SavedKickoff(agent, Path("order-1.pickle"))
    output = saved.start("Pay order 17.")
    output = saved.recover()  # after a crash or an exception, in any process

Each answer of the model is saved before its tools run, and each result before the model sees it.
A recovery replays them. A tool that cannot tell whether its call took effect should raise one of
`IN_DOUBT`. Loading a pickle can run code, so let nobody else write the file.

Not covered:
- A tool that was cut short runs again with the same arguments, so it needs an idempotency key.
- A model with no native function calling, and tools from `mcps` or `apps`. These raise here.
- Crews, approvals, `kickoff_async`, and an agent inside a tool.
- Machines that do not share the file's locks.
"""

import fcntl
import json
import os
import pickle
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

from crewai import Agent
from crewai.utilities.agent_utils import extract_tool_call_info

# These stop the run, and a recovery repeats the call. The model hears of a tool's other errors.
IN_DOUBT = (ConnectionError, TimeoutError)
_CUT_SHORT = ("length", "max_tokens", "incomplete", "content_filter")


class SavedKickoff:
    """One kickoff of an agent, which must serve no other. Each method returns its output."""

    def __init__(self, agent: Agent, path: Path) -> None:
        self._agent, self._path, self._mutex = agent, path, threading.Lock()
        # Copies, since other agents may share the model and the tools.
        llm: Any = copy(agent.llm)
        if "call" in vars(llm):
            raise ValueError("this agent is in another SavedKickoff: build one for each")
        if agent.mcps or agent.apps or not llm.supports_function_calling():
            raise TypeError("only native calls of the agent's own `tools` can be replayed")
        vars(llm)["call"] = partial(self._answer, llm.call)
        vars(llm)["_emit_call_completed_event"] = partial(self._end, llm._emit_call_completed_event)
        agent.llm, agent.tools = llm, [copy(tool) for tool in agent.tools or ()]
        for tool in agent.tools:
            vars(tool)["run"] = partial(self._result, tool, tool.run)

    def start(self, message: Any, **options: Any) -> Any:
        """The arguments are those of `kickoff`. Given again, it goes on with its run."""
        with _locked(self._path):
            if not self._path.exists():
                self.save({"message": message, "options": options})
            elif pickle.loads(self._path.read_bytes())["message"] != message:
                raise FileExistsError(f"{self._path} holds another run: recover() goes on with it")
            return self._kickoff()

    def recover(self) -> Any:
        with _locked(self._path):
            return self._kickoff()

    def save(self, record: dict[str, Any]) -> None:
        draft = Path(f"{self._path}.draft")
        draft.write_bytes(pickle.dumps(record))
        draft.replace(self._path)
        self._record = record

    def _kickoff(self) -> Any:
        self._record, self._answers = pickle.loads(self._path.read_bytes()), 0
        self._calls: Counter[str] = Counter()
        self._failure: Exception | None = None
        output = self._agent.kickoff(self._record["message"], **self._record.get("options", {}))
        if self._failure:
            raise self._failure
        return output

    def _answer(self, ask: Callable[..., Any], *args: Any, **request: Any) -> Any:
        if self._failure:
            raise self._failure
        if not request.get("tools"):  # A summary, say, which a replay may not ask for.
            return ask(*args, **request)
        key = f"answer {self._answers}"
        if key not in self._record:
            self._reason = ""
            answer = ask(*args, **request)
            if isinstance(answer, list) and _cut_short(answer, self._reason):
                raise ConnectionError("the model's answer was cut short: recover() asks again")
            self.save(self._record | {key: answer})
        self._answers += 1
        return copy(self._record[key])

    def _end(self, emit: Callable[..., Any], *args: Any, **event: Any) -> None:
        """Only this event says why the model stopped."""
        self._reason = str(event.get("finish_reason") or "").lower()
        emit(*args, **event)

    def _result(self, tool: Any, run: Callable[..., Any], /, **arguments: Any) -> Any:
        call = f"result {self._answers} {tool.name} {arguments}"
        with self._mutex:  # The calls of one answer run on several threads.
            self._calls[call] += 1
            key = f"{call} {self._calls[call]}"
            tool.current_usage_count += key in self._record
        try:
            if key not in self._record:
                outcome = _outcome(run, arguments)
                with self._mutex:
                    self.save(self._record | {key: outcome})
        except Exception as error:  # CrewAI would only tell the model, which may call again.
            self._failure = error
            raise
        if "error" in self._record[key]:
            raise RuntimeError(self._record[key]["error"])
        return self._record[key]["result"]


def _outcome(run: Callable[..., Any], arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        result = run(**arguments)
    except IN_DOUBT:
        raise
    except Exception as error:  # The model's next answer rests on a failure too.
        return {"error": str(error)}
    try:
        return {"result": pickle.loads(pickle.dumps(result))}
    except Exception:  # The model sees only text anyway.
        return {"result": str(result)}


def _cut_short(calls: list[Any], reason: str) -> bool:
    try:
        for *_, arguments in filter(None, map(extract_tool_call_info, calls)):
            if isinstance(arguments, str):
                json.loads(arguments or ("{}" if reason else ""))
    except ValueError:
        return True
    return reason in _CUT_SHORT


# A lock ends with the last descriptor of its file, so a forked child must not keep a copy.
_LOCKS: WeakSet[Any] = WeakSet()
os.register_at_fork(after_in_child=lambda: [file.close() for file in _LOCKS])


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{path}.lock").open("ab", buffering=0) as file:
        _LOCKS.add(file)
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
