"""The events that pass between a workflow and its caller."""

from collections.abc import Iterable

from workflows.events import Event, HumanResponseEvent, InputRequiredEvent

from resume_conformance import Asked


class Question(InputRequiredEvent):
    prompt: str


class Answer(HumanResponseEvent):
    request_id: str
    response: str


class AnswerTaken(Event):
    """Tells the caller that a question is closed: the framework keeps no list of open ones.

    It names the question that took an answer, whichever one that answer was meant for.
    """

    question: str
    round: int | None = None

    def closes(self, prompt: str) -> bool:
        asked = Asked(prompt)
        return asked.question == self.question and self.round in (None, asked.round)


def request_id(prompt: str) -> str:
    """Names a question in one round. It stays the same when the asking step is replayed."""
    asked = Asked(prompt)
    return f"{asked.question}:{asked.round}"


def open_prompts(prompts: Iterable[str], event: Event) -> list[str]:
    """The prompts that a caller shows once it has seen one more event of the stream."""
    if isinstance(event, Question):
        return [p for p in prompts if request_id(p) != request_id(event.prompt)] + [event.prompt]
    if isinstance(event, AnswerTaken):
        return [p for p in prompts if not event.closes(p)]
    return list(prompts)
