"""What the mock service answers."""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress

from aiohttp import web

from resume_conformance.harness.mock import mcp, model
from resume_conformance.harness.mock.lists import (
    as_it_is_now,
    listed,
    made_at,
    resource_of,
    written,
)
from resume_conformance.harness.mock.operations import rpc_calls
from resume_conformance.harness.mock.request import Request

_ITEMS = "{items}"


def error(status: int, message: str) -> web.Response:
    # A client that heeds this header then spends no time on its retry.
    headers = {"Retry-After": "0"} if status in (429, 503) else {}
    return closing(
        web.json_response({"error": {"message": message}}, status=status, headers=headers)
    )


def closing(response: web.Response) -> web.Response:
    """An SDK may leave an error unread, and Node then lives until the connection ends."""
    response.force_close()
    return response


async def usual(
    incoming: web.BaseRequest, request: Request, effects: Sequence[Request]
) -> web.StreamResponse:
    first = request.repeats or request
    route, headers = first.route, {"Idempotent-Replayed": "true"} if request.repeats else {}
    if first.from_upstream:
        status, theirs, body = await first.from_upstream
        if request.is_mcp and status == 200:
            return mcp.answer(request, mcp.outcome_in(body))
        return web.Response(status=status, body=body, headers={**theirs, **headers})
    if request.is_mcp:
        return mcp.answer(request, mcp.result_of(first))
    if route.stream is not None:
        events = (_event(event, written(event, first)) for event in route.stream)
        return await _stream(incoming, events, route.status, headers)
    given = {} if route.response is None else route.response
    is_default = request.rule and given is request.rule.response
    made = made_at(request, effects) if request.method == "GET" else None
    if made and not (request.route_number and route.response is not None and not is_default):
        text = json.dumps(as_it_is_now(made, effects))
    elif route.lists:
        text, page = written(given, first), listed(request, effects)
        if _ITEMS in text:
            text = text.replace(f'"{_ITEMS}"', _ITEMS).replace(_ITEMS, json.dumps(page["data"]))
        else:
            text = json.dumps(page | (json.loads(text) if isinstance(given, dict) else {}))
    elif (calls := rpc_calls(request.document)) and isinstance(given, dict):
        result = {} if given.keys() & {"result", "error"} else {"result": {"id": "{id}"} | given}
        answers = [{"jsonrpc": "2.0", **result, **given, "id": call.get("id")} for call in calls]
        text = written(answers if isinstance(request.document, list) else answers[0], first)
    elif is_default and request.rule and request.rule.echoes:
        text = json.dumps(resource_of(first))
    else:
        text = written({"id": "{id}"} | given if isinstance(given, dict) else given, first)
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
