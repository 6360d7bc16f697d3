"""A CrewAI Flow that survives crashes, duplicate answers and races. Copy this file.

    class Order(Flow[OrderState]):  # OrderState extends RecordedState
        @start()
        @human_feedback(message="Send it?", provider=RecordedAnswers())
        @once
        def draft(self): ...

    order = SavedFlow(Order, "order-1", Path("locks"))
    _, pending = order.start()
    order.answer(pending.callback_info["question"], "yes")

`kickoff` always begins at the first method, so each method records its result, and returns that
when it is run again. Put `@once` on every method, routers too. It saves to the store of `@persist`,
and takes its place. Methods are plain `def`s whose results are JSON. The lock is a file, so it
holds on one machine. Calls still need idempotency keys.
"""

import fcntl
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from typing import Any
from urllib.parse import quote

from crewai.flow import HumanFeedbackPending, PendingFeedbackContext
from crewai.flow.flow import FlowState
from crewai.flow.persistence import SQLiteFlowPersistence
from pydantic import ConfigDict, Field

_SAVING = threading.Lock()


class QuestionNotOpen(Exception):
    """The question has had its answer, or was never asked."""


class RecordedState(FlowState):
    """Both records are keyed by a method's name and the number of its call, as in `draft:1`."""

    model_config = ConfigDict(validate_assignment=True)
    results: dict[str, Any] = Field(default_factory=dict)
    answers: dict[str, str] = Field(default_factory=dict)


def once(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def run(flow: Any, *args: Any) -> Any:
        _calls(flow)[run.__name__] += 1
        call = _newest_call(flow, run.__name__)
        if call not in flow.state.results:
            result = method(flow, *args)
            # @persist would not save a method that ends while another branch is paused.
            with _SAVING:
                flow.state.results = flow.state.results | {call: result}
                flow.persistence.save_state(flow.state.id, call, flow.state)
        return flow.state.results[call]

    return run


class RecordedAnswers:
    """The provider for `@human_feedback`. It pauses the flow unless the answer is on record."""

    def request_feedback(self, context: PendingFeedbackContext, flow: Any) -> str:
        question = _newest_call(flow, context.method_name)
        if question not in flow.state.answers:
            raise HumanFeedbackPending(context=context, callback_info={"question": question})
        return str(flow.state.answers[question])


class SavedFlow:
    """One run of a Flow. Each method returns the flow, and what `kickoff` gave."""

    def __init__(self, flow_class: Callable[..., Any], flow_id: str, locks: Path) -> None:
        self._flow_class, self._id = flow_class, flow_id
        self._store = SQLiteFlowPersistence()
        self._lock_file = locks / f"{quote(flow_id, safe='')}.lock"

    def start(self) -> tuple[Any, Any]:
        with self._locked():
            return self._kickoff()

    def recover(self) -> tuple[Any, Any]:
        with self._locked():
            self._saved_state()
            return self._kickoff()

    def answer(self, question: str, answer: str) -> tuple[Any, Any]:
        with self._locked():
            state = self._saved_state()
            if question not in state["results"] or question in state["answers"]:
                raise QuestionNotOpen(question)
            state["answers"][question] = answer
            self._store.save_state(self._id, "answer", state)
            return self._kickoff()

    def _saved_state(self) -> dict[str, Any]:
        state = self._store.load_state(self._id)
        if not state or "results" not in state:
            raise LookupError(f"the flow {self._id} has no saved state")
        return state

    def _kickoff(self) -> tuple[Any, Any]:
        flow = self._flow_class(persistence=self._store)
        result = flow.kickoff(inputs={"id": self._id})
        # A pause saves the state too, which may be older than what another branch has saved.
        self._store.save_state(self._id, "kickoff", flow.state)
        return flow, result

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # The system releases this lock when its process dies.
        with self._lock_file.open("w") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield


def _calls(flow: Any) -> Counter[str]:
    """How often this Flow object has called each method."""
    calls: Counter[str] = vars(flow).setdefault("_calls", Counter())
    return calls


def _newest_call(flow: Any, method: str) -> str:
    return f"{method}:{_calls(flow)[method]}"
