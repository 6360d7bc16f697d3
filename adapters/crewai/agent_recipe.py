"""A CrewAI `Agent` that goes on where a crash stopped it. Copy this file.

    agent = Agent(role=..., goal=..., backstory=..., llm=llm, tools=tools)  # with no checkpoint
    saved = SavedKickoff(agent, Path("order-1.pickle"))
    output = saved.start("Charge order 1.")
    output = saved.recover()  # after a crash, in a new process

Each answer of the model is saved before its tools run, and each result before the model sees it.
A recovery replays them. It is for a model with native function calling, and covers `agent.tools`,
whose results must be fit for pickle. Loading a pickle can run code, so let nobody else write the
file. A tool that was cut short runs again with the same arguments, so it still needs an idempotency
key. The lock is a file, so it holds on one machine.
"""

import fcntl
import pickle
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from crewai import Agent


class SavedKickoff:
    """One kickoff of an agent, which must serve no other. Each method returns its output."""

    def __init__(self, agent: Agent, path: Path) -> None:
        self._agent, self._path, self._mutex = agent, path, threading.Lock()
        # Copies, since other agents may share the model and the tools.
        llm: Any = copy(agent.llm)
        vars(llm)["call"] = partial(self._answer, llm.call)
        agent.llm, agent.tools = llm, [copy(tool) for tool in agent.tools or ()]
        for tool in agent.tools:
            vars(tool)["run"] = partial(self._result, tool, tool.run)

    def start(self, message: str) -> Any:
        with self._locked():
            if self._path.exists():
                raise FileExistsError(f"{self._path} holds a kickoff: recover() goes on with it")
            self.save({"message": message})
            return self._kickoff()

    def recover(self) -> Any:
        with self._locked():
            return self._kickoff()

    def save(self, record: dict[str, Any]) -> None:
        draft = Path(f"{self._path}.draft")
        draft.write_bytes(pickle.dumps(record))
        draft.replace(self._path)
        self._record = record

    def _kickoff(self) -> Any:
        self._record, self._answers = pickle.loads(self._path.read_bytes()), 0
        self._calls: Counter[str] = Counter()
        return self._agent.kickoff(self._record["message"])

    def _answer(self, ask: Callable[..., Any], *args: Any, **request: Any) -> Any:
        if not request.get("tools"):  # A summary, say, which a replay may not ask for.
            return ask(*args, **request)
        key = f"answer {self._answers}"
        if key not in self._record:
            self.save(self._record | {key: ask(*args, **request)})
        self._answers += 1
        return copy(self._record[key])

    def _result(self, tool: Any, run: Callable[..., Any], /, **arguments: Any) -> Any:
        call = f"result {self._answers} {tool.name} {arguments}"
        with self._mutex:  # The calls of one answer run on several threads.
            self._calls[call] += 1
            key = f"{call} {self._calls[call]}"
            tool.current_usage_count += key in self._record
        if key not in self._record:
            try:
                outcome = {"result": run(**arguments)}
            except Exception as error:  # The model's next answer rests on a failure too.
                outcome = {"error": str(error)}
            with self._mutex:
                self.save(self._record | {key: outcome})
        if "error" in self._record[key]:
            raise RuntimeError(self._record[key]["error"])
        return self._record[key]["result"]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # The system releases this lock when its process dies.
        with Path(f"{self._path}.lock").open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
