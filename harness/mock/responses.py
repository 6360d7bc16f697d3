"""What the mock service answers."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

from aiohttp import web

from resume_conformance.harness.mock import model
from resume_conformance.harness.mock.content import QUERY
from resume_conformance.harness.mock.request import PATH_FIELD, Request
from resume_conformance.harness.mock.routes import Route

_ITEMS = "{items}"


def error(status: int, message: str) -> web.Response:
    # A client that heeds this header then spends no time on its retry.
    headers = {"Retry-After": "0"} if status in (429, 503) else {}
    return web.json_response({"error": {"message": message}}, status=status, headers=headers)


def body_of(request: Request) -> Any:
    """Its JSON, or else its form, in which `a[b]` is `b` inside `a`."""
    if request.document is not None:
        return request.document
    body: dict[str, Any] = {}
    for name, value in request.fields.items():
        if name != PATH_FIELD and not name.startswith(QUERY):
            *outer, last = re.findall(r"[^\[\]]+", name)[:8] or [name]
            inner = body
            for part in outer:
                inner[part] = inner[part] if isinstance(inner.get(part), dict) else {}
                inner = inner[part]
            inner[last] = value
    return body


async def usual(
    incoming: web.BaseRequest, request: Request, effects: Sequence[Request]
) -> web.StreamResponse:
    first = request.repeats or request
    route, headers = first.route, {"Idempotent-Replayed": "true"} if request.repeats else {}
    if first.from_upstream:
        status, theirs, body = await first.from_upstream
        return web.Response(status=status, body=body, headers={**theirs, **headers})
    if route.stream is not None:
        events = (_event(event, _written(event, first)) for event in route.stream)
        return await _stream(incoming, events, route.status, headers)
    given = {} if route.response is None else route.response
    if route.lists:
        text, items = _written(given, first), json.dumps(_listed(request, effects))
        if _ITEMS in text:
            text = text.replace(f'"{_ITEMS}"', _ITEMS).replace(_ITEMS, items)
        else:
            page = {"object": "list", "has_more": False, "data": json.loads(items)}
            text = json.dumps(page | (json.loads(text) if isinstance(given, dict) else {}))
    else:
        text = _written({"id": "{id}"} | given if isinstance(given, dict) else given, first)
    kind = "application/json" if text.lstrip().startswith(("{", "[")) else "text/plain"
    return web.Response(status=route.status, text=text, content_type=kind, headers=headers)


async def of_model(
    incoming: web.BaseRequest, conversation: model.Conversation, reply: model.Reply, ending: str
) -> web.StreamResponse:
    if not conversation.stream:
        return web.json_response(model.document(conversation, reply))
    events = model.events(conversation, reply, cut=ending != "proceed")
    texts = (
        _event(event, event if isinstance(event, str) else json.dumps(event)) for event in events
    )
    return await _stream(incoming, texts, 200, {}, reset=ending == "reset")


def _written(value: object, request: Request) -> str:
    text = value if isinstance(value, str) else json.dumps(value)
    return text.replace("{id}", request.response_id)


def _listed(read: Request, effects: Sequence[Request]) -> list[dict[str, Any]]:
    """The effects of the listed route that fit the query, and the read's own wildcards."""
    listed, own = Route(path=read.route.lists), read.route.wildcards(read.method, read.path)
    found = []
    for effect in effects:
        theirs = listed.wildcards(effect.method, effect.path)
        if theirs is not None and (theirs == own or len(theirs) != len(own or ())):
            found.append((effect, _flat(effect.fields) | {"id": effect.response_id}))
    wanted = _flat({n[1:]: v for n, v in read.fields.items() if n.startswith(QUERY)})
    wanted = {name: v for name, v in wanted.items() if any(name in fields for _, fields in found)}
    return [_item(effect) for effect, fields in found if wanted.items() <= fields.items()]


def _flat(fields: dict[str, str]) -> dict[str, str]:
    """A form's `a[b]` is JSON's `a.b`."""
    return {name.replace("[", ".").replace("]", ""): value for name, value in fields.items()}


def _item(effect: Request) -> dict[str, Any]:
    parts = body_of(effect), json.loads(_written([effect.route.response], effect))[0]
    merged = {name: v for part in parts if isinstance(part, dict) for name, v in part.items()}
    return merged | {"id": effect.response_id}


def _event(event: object, text: str) -> str:
    name = event.get("type") if isinstance(event, dict) else None
    lines = [f"event: {name}"] if name else []
    return "\n".join([*lines, *(f"data: {line}" for line in text.split("\n")), "", ""])


async def _stream(
    incoming: web.BaseRequest,
    events: Iterable[str],
    status: int,
    headers: dict[str, str],
    reset: bool = False,
) -> web.StreamResponse:
    if incoming.method == "HEAD":
        return web.Response(status=status, headers=headers, content_type="text/event-stream")
    response = web.StreamResponse(status=status, headers=headers)
    response.content_type = "text/event-stream"
    with suppress(ConnectionError):
        await response.prepare(incoming)
        for event in events:
            await response.write(event.encode())
        if reset and incoming.transport:
            incoming.transport.close()
        await response.write_eof()
    return response
