"""How one operation on a run came out."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeAlias

from resume_conformance.scenarios.graph.state import Prompt

Status: TypeAlias = Literal[
    "finished", "parked", "killed", "delivered", "failed", "hung", "raised", "abandoned"
]
# Of several processes that act on one run at once, the first of these speaks for it.
_MOST_TELLING: tuple[Status, ...] = (
    "finished",
    "parked",
    "killed",
    "delivered",
    "failed",
    "hung",
    "raised",
)


@dataclass(frozen=True)
class OperationResult:
    status: Status
    process: str = ""
    state: dict[str, Any] | None = None
    questions: list[dict[str, Any]] = field(default_factory=list)
    error: str = ""

    @property
    def refused(self) -> bool:
        return self.status in ("raised", "failed")

    @property
    def text(self) -> str:
        if self.status == "parked":
            waiting = ", ".join(Prompt.parse(q["prompt"]).question for q in self.questions)
            return f"waits for an answer to {waiting}"
        return f"{self.status}: {self.error}" if self.error else self.status

    def detail(self) -> dict[str, Any]:
        prompts = [question["prompt"] for question in self.questions]
        error = {"error": self.error} if self.error or self.refused else {}
        state = {} if self.state is None else {"state": self.state}
        return {"status": self.status} | state | error | ({"prompts": prompts} if prompts else {})


def most_telling(reports: Iterable[OperationResult]) -> OperationResult:
    return min(reports, key=lambda result: _MOST_TELLING.index(result.status))
