"""What a workflow keeps in its state, and the texts of its questions and answers.

Each step and each question has a field of its own, so parallel branches need no reducer.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from resume_conformance.scenarios.graph.values import sample
from resume_conformance.scenarios.graph.workflow import Switch, Workflow, first_name

State: TypeAlias = Mapping[str, Any]

TOKEN = "token"
ROUND = "round"
VALUE = "value"
# The field that one side of a redeploy has and the other lacks.
EXTRA = "extra"
EXTRA_DEFAULT = "the default"


class Field(NamedTuple):
    type: Any
    default: Any


class Prompt(NamedTuple):
    """What a question shows. `draft` is the token, which stands for the thing to approve."""

    question: str
    round: int
    draft: str

    def __str__(self) -> str:
        return f"{self.question}|{self.round}|{self.draft}"

    @classmethod
    def parse(cls, text: str) -> "Prompt":
        """A stamp may follow the draft. It is no part of what is asked."""
        question, round_, draft, *_ = text.split("|")
        return cls(question, int(round_), draft)


def mark_field(step: str) -> str:
    return f"{first_name(step)}_mark"


def answer_field(question: str) -> str:
    return f"{question}_answer"


def written_fields(workflow: Workflow) -> list[str]:
    """The fields that this workflow's own steps and questions write, the first step's aside."""
    marks = [mark_field(step) for step in workflow.steps]
    return marks + [answer_field(q) for q in workflow.askers] + ([ROUND] if workflow.loop else [])


def fields(workflow: Workflow, extra: bool = False) -> dict[str, Field]:
    """The declared schema. Every field has a default, so a run starts with no input."""
    schema = {name: Field(str, "") for name in (TOKEN, *written_fields(workflow))}
    if workflow.loop:
        schema[ROUND] = Field(int, 0)
    if workflow.value:
        schema[VALUE] = Field(sample(workflow.value).type | None, None)
    if extra:
        schema[EXTRA] = Field(str, EXTRA_DEFAULT)
    return schema


def round_of(workflow: Workflow, step: str, state: State) -> int:
    """The round that a step is in, from 0. Outside the loop it is always 0."""
    round_ = state.get(ROUND, 0) if step in workflow.looped else 0
    return round_ if isinstance(round_, int) else 0


def mark(step: str, round_: int, token: str) -> str:
    """What a step writes to its own field, and the idempotency key of its call."""
    return f"{token}:{first_name(step)}:{round_}"


def answer_text(workflow: Workflow, question: str, round_: int, yes: bool) -> str:
    """No two questions share an answer's text, so one that strays can be seen."""
    text = "yes" if yes else "no"
    if len(workflow.askers) > 1:
        text += f" to {question}"
    if workflow.askers[question].name in workflow.looped:
        text += f" in round {round_ + 1}"
    return text


def says_yes(switch: Switch, state: State) -> bool:
    return str(state.get(answer_field(switch.question), "")).startswith("yes")
