"""The wire formats of the scripted model: OpenAI chat completions and Responses, Anthropic
messages and Gemini, plain and streamed. This package neither serves them nor decides what the
model says."""

import msgspec

from resume_conformance.harness.mock.model import chat, gemini, messages, responses
from resume_conformance.harness.mock.model.conversation import (
    Api,
    Conversation,
    Json,
    Reply,
    ToolUse,
    new_id,
)

__all__ = [
    "Api",
    "Conversation",
    "Reply",
    "ToolUse",
    "api_of",
    "document",
    "error",
    "events",
    "new_call_id",
    "read",
]

_ENDINGS: dict[str, Api] = {
    "/chat/completions": "chat",
    "/responses": "responses",
    "/messages": "messages",
    ":generateContent": "gemini",
    ":streamGenerateContent": "gemini",
}
_READ = {
    "chat": chat.read,
    "responses": responses.read,
    "messages": messages.read,
    "gemini": gemini.read,
}
_DOCUMENT = {
    "chat": chat.document,
    "responses": responses.document,
    "messages": messages.document,
    "gemini": gemini.document,
}
_EVENTS = {
    "chat": chat.events,
    "responses": responses.events,
    "messages": messages.events,
    "gemini": gemini.events,
}


def api_of(path: str) -> Api | None:
    """The API that a URL's path belongs to, whatever it begins with."""
    return next((api for end, api in _ENDINGS.items() if path.rstrip("/").endswith(end)), None)


def read(api: Api, body: Json) -> Conversation:
    """Read a request's body. A malformed one raises ValueError, which names the field."""
    try:
        return _READ[api](body)
    except msgspec.ValidationError as problem:
        raise ValueError(str(problem)) from None


def new_call_id(api: Api) -> str:
    return new_id("toolu_" if api == "messages" else "call_")


def document(conversation: Conversation, reply: Reply) -> Json:
    """The body of a response that is not streamed."""
    return _DOCUMENT[conversation.api](reply)


def events(conversation: Conversation, reply: Reply, cut: bool = False) -> list[Json | str]:
    """The server-sent events of a streamed response, with one tool call to a chunk.

    A dict's `type`, if it has one, names its event, and a str is sent as it is. With `cut`, the
    events end halfway through the first tool call's arguments.
    """
    return list(_EVENTS[conversation.api](reply, cut))


def error(api: Api, status: int, message: str) -> Json:
    """The body of an error response. OpenAI's two APIs share one."""
    return {"messages": messages.error, "gemini": gemini.error}.get(api, chat.error)(
        status, message
    )
