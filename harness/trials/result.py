"""How the results of operations are compared and recorded."""

from collections.abc import Iterable
from typing import TypeVar, get_args

from resume_conformance.harness.worker.messages import OperationResult, Status
from resume_conformance.reports.history import Stopped

S = TypeVar("S", bound=Stopped)


def most_telling(results: Iterable[OperationResult]) -> OperationResult:
    """Of several processes that act on one run at once, the one that got furthest speaks for it."""
    return min(results, key=lambda result: get_args(Status).index(result.status))


def as_event(kind: type[S], result: OperationResult) -> S:
    text = f"{result.status}: {result.error}" if result.error else result.status
    if result.status == "parked":
        text = f"waits for an answer to {', '.join(q.question for q in result.questions)}"
    return kind(
        text=text,
        process=result.process,
        status=result.status,
        state=result.state,
        error=result.error,
        prompts=tuple(question.prompt for question in result.questions),
    )
