"""A CrewAI Flow that survives crashes, duplicate requests and races. Copy this file.

    class Order(Flow[OrderState]):  # OrderState extends RecordedState
        @start()
        @human_feedback(message="Pay it?", provider=RecordedAnswers())
        @once
        def draft(self):
            return f"Order {self.state.order}"

        @listen(draft)
        @once
        def settle(self, answer):
            return pay(self.state.order) if answer.feedback == "yes" else None

    order = SavedFlow(Order, "order-1")
    _, pending = order.start({"order": "17"})
    order.answer(pending.callback_info["question"], "yes")
    order.recover()  # after a crash or an exception, in any process

`kickoff` always begins at the first method, so each method records its result, and returns that
when it is run again. Put `@once` on every method, routers too. It takes the place of `@persist`.

Not covered:
- A method that was cut short runs again, so its calls need idempotency keys. A crew or an agent
  inside it starts again too, and a parallel branch may have saved what it had put in the state.
- What a method keeps outside `self.state` and its result, such as an attribute. It is lost.
- Which of two parallel branches reaches `or_` first. A listener that was cut short may get the
  other's result, so do not make its idempotency key from that.
- A result that is not plain JSON, binary data in the state, a method that is renamed after it
  has run, another `provider`, and `learn=True` rewriting a draft. These raise here.
- `Flow.ask()` and streaming. On an event loop, use `asyncio.to_thread`.
"""

import fcntl
import json
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from functools import partial, wraps
from hashlib import sha256
from inspect import iscoroutinefunction, unwrap
from pathlib import Path
from typing import Any
from weakref import WeakSet

from crewai.flow import HumanFeedbackPending, PendingFeedbackContext
from crewai.flow.flow import FlowState
from crewai.flow.persistence import SQLiteFlowPersistence
from pydantic import ConfigDict, Field

_SAVING = threading.Lock()
# The flow whose method is running. A method that it calls directly is part of it: a replay
# would not make that call, so it must not be counted.
_RUNNING: ContextVar[Any] = ContextVar("running", default=None)


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


class RecordedState(FlowState):
    """Both records are keyed by a method's name and the number of its call, as in `draft:1`."""

    model_config = ConfigDict(validate_assignment=True)
    results: dict[str, Any] = Field(default_factory=dict)
    answers: dict[str, str] = Field(default_factory=dict)


def once(method: Callable[..., Any]) -> Callable[..., Any]:
    def run(flow: Any, /, *args: Any, **named: Any) -> Any:
        if _RUNNING.get() is flow:
            return method(flow, *args, **named)
        if (call := _next_call(flow, wrapper.__name__)) not in flow.state.results:
            with _running(flow):
                _record(flow, call, method(flow, *args, **named))
        return deepcopy(flow.state.results[call])

    async def arun(flow: Any, /, *args: Any, **named: Any) -> Any:
        if _RUNNING.get() is flow:
            return await method(flow, *args, **named)
        if (call := _next_call(flow, wrapper.__name__)) not in flow.state.results:
            with _running(flow):
                _record(flow, call, await method(flow, *args, **named))
        return deepcopy(flow.state.results[call])

    wrapper = wraps(method)(arun if iscoroutinefunction(method) else run)
    vars(wrapper)["runs_once"] = True
    return wrapper


class RecordedAnswers:
    """The provider for `@human_feedback`. It pauses the flow unless the answer is on record."""

    def request_feedback(self, context: PendingFeedbackContext, flow: Any) -> str:
        question = f"{context.method_name}:{_calls(flow)[context.method_name]}"
        if context.method_output != flow.state.results[question]:
            raise TypeError("learn=True rewrites the draft in each replay, also after its approval")
        if question not in flow.state.answers:
            raise HumanFeedbackPending(context=context, callback_info={"question": question})
        return str(flow.state.answers[question])


class SavedFlow:
    """One run of a Flow. Each method returns the flow, and what `kickoff` gave.

    The lock is a file beside the SQLite database. For any other `persistence`, `locks` must be a
    function from a flow's id to a lock in that store.
    """

    def __init__(
        self, flow_class: Any, flow_id: str, locks: Any = None, persistence: Any = None
    ) -> None:
        self._flow_class, self._id = flow_class, flow_id
        self._store = store = persistence or SQLiteFlowPersistence()
        if callable(locks):
            self._locked = partial(locks, flow_id)
        elif isinstance(store, SQLiteFlowPersistence):
            folder = Path(f"{Path(store.db_path).resolve()}.locks")
            self._locked = partial(_locked, folder / sha256(flow_id.encode()).hexdigest())
        else:
            raise TypeError(f"a file cannot lock a {type(store).__name__}: give `locks`")

    def start(self, inputs: dict[str, Any] | None = None) -> tuple[Any, Any]:
        """`inputs` fill the state. Given again, it goes on with its run."""
        with self._locked():
            given = json.dumps(inputs or {}, sort_keys=True, default=str)
            if self._store.load_state(self._id) is None:
                first = {"id": self._id, "results": {"inputs": given}, "answers": {}}
                state = self._flow().state
                state = state.model_validate(dict(state) | (inputs or {}) | first)
                self._store.save_state(self._id, "start", state)
            elif self._saved_state()["results"].get("inputs", "{}") != given:
                raise FileExistsError(f"{self._id} has other inputs: recover() goes on with it")
            return self._kickoff()

    def recover(self) -> tuple[Any, Any]:
        with self._locked():
            return self._kickoff()

    def answer(self, question: str, answer: str) -> tuple[Any, Any]:
        with self._locked():
            state = self._saved_state()
            if question not in state["results"] or question in state["answers"]:
                raise QuestionNotOpen(question)
            if not answer.strip():
                raise ValueError("the answer is blank, which CrewAI may take for the first outcome")
            state["answers"][question] = answer
            self._store.save_state(self._id, "answer", state)
            return self._kickoff()

    def _saved_state(self) -> dict[str, Any]:
        state: dict[str, Any] | None = self._store.load_state(self._id)
        if not state or "results" not in state:
            raise LookupError(f"the flow {self._id} has no saved state")
        return state

    def _flow(self) -> Any:
        flow = self._flow_class(persistence=self._store)
        for name, method in flow._methods.items():
            if not _runs_once(unwrap(method, stop=_runs_once)):
                raise TypeError(f"{name} lacks @once, so each replay would run it again")
            asks = flow._definition.methods[name].human_feedback
            if asks and not isinstance(flow._resolve_feedback_provider(asks), RecordedAnswers):
                raise TypeError(f"{name} lacks RecordedAnswers, so each replay would ask again")
        vars(flow)["_collapse_to_outcome"] = partial(_outcome, flow, flow._collapse_to_outcome)
        return flow

    def _kickoff(self) -> tuple[Any, Any]:
        flow, ran = self._flow(), {call.split(":")[0] for call in self._saved_state()["results"]}
        if renamed := ran - {"inputs", "outcome", *flow._methods}:
            raise LookupError(f"{renamed} ran in this flow, and would run again under a new name")
        result = flow.kickoff(inputs={"id": self._id})
        # A pause saves the state too, which may be older than what another branch has saved.
        self._store.save_state(self._id, "kickoff", flow.state)
        return flow, result


def _outcome(flow: Any, read: Callable[..., str], feedback: str, outcomes: Any, llm: Any) -> Any:
    """With `emit`, a model reads the answer. Asked again, it could turn a no into a yes."""
    if (call := f"outcome:{list(outcomes)}:{feedback}") not in flow.state.results:
        _record(flow, call, read(feedback, outcomes, llm))
    return flow.state.results[call]


def _record(flow: Any, call: str, result: Any) -> None:
    if json.loads(json.dumps(result, default=repr)) != result:
        raise TypeError(f"the result of {call} would come back changed: return plain JSON")
    # @persist would not save a method that ends while another branch is paused.
    with _SAVING:
        flow.state.model_dump(mode="json")  # It raises where the store would save a value's repr.
        flow.state.results = flow.state.results | {call: deepcopy(result)}
        flow.persistence.save_state(flow.state.id, call, flow.state)


@contextmanager
def _running(flow: Any) -> Iterator[None]:
    token = _RUNNING.set(flow)
    try:
        yield
    finally:
        _RUNNING.reset(token)


def _runs_once(method: Any) -> bool:
    return hasattr(method, "runs_once")


def _calls(flow: Any) -> Counter[str]:
    """How often this Flow object has called each method."""
    calls: Counter[str] = vars(flow).setdefault("_calls", Counter())
    return calls


def _next_call(flow: Any, method: str) -> str:
    _calls(flow)[method] += 1
    return f"{method}:{_calls(flow)[method]}"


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
