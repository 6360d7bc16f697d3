"""The mock service of one run, for trials and sweeps alike. It stands in for any HTTP API."""

import asyncio
import json
import logging
import secrets
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal, Protocol, TypeAlias

from aiohttp import web
from aiohttp.http import HttpProcessingError

from resume_conformance.harness.mock import model
from resume_conformance.harness.mock.request import ISSUED_ID, Names, Request, read_request
from resume_conformance.harness.mock.routes import ServiceConfig

__all__ = ["Decision", "Request", "Service", "ServiceHooks"]

# Go on as usual, close the connection, end a model's stream early, or answer with this status.
Decision: TypeAlias = Literal["proceed", "drop", "cut"] | int

# Clients get killed in the middle of requests here, which aiohttp would log as errors.
_LOG = logging.getLogger(__name__)
_LOG.disabled = True


class ServiceHooks(Protocol):
    """A hook holds the request for as long as it does not return."""

    async def on_request(self, request: Request) -> Decision:
        """The request has arrived. Only "proceed" lets it be applied."""

    async def on_response(self, request: Request) -> Decision:
        """The request has been applied, or has matched a key, and is not yet answered."""


class Service:
    """`stored` has the request that first used each key. A key counts within its route, as two
    routes may stand for two services."""

    def __init__(self, hooks: ServiceHooks, config: ServiceConfig | None = None) -> None:
        self.names = Names()
        self.plays_model = False
        self.stored: dict[tuple[str, str], Request] = {}
        self._hooks, self._config = hooks, config or ServiceConfig()
        self._failure: Exception | None = None
        self._read_ids: dict[str, str] = {}

    async def start(self) -> int:
        """Listen on loopback, and return the port. A request is served even if its client dies."""
        self._http = web.Server(self._handle, access_log=None, logger=_LOG)
        self._server = await asyncio.get_running_loop().create_server(self._http, "127.0.0.1", 0)
        port: int = self._server.sockets[0].getsockname()[1]
        return port

    async def close(self) -> None:
        """Raises the first error of our own, which must not pass for the client's."""
        self._server.close()
        await self._http.shutdown(0.01)
        if self._failure:
            raise self._failure

    def earlier(self, request: Request) -> Request | None:
        """The request whose response this one would get again."""
        return self.stored.get((request.label, request.key))

    def _apply(self, request: Request) -> None:
        request.repeats = self.earlier(request)
        request.applied = not (request.repeats or request.too_large or request.kind == "read")
        if request.applied and request.key and not request.route.ignores_keys:
            self.stored[request.label, request.key] = request

    async def _handle(self, incoming: web.BaseRequest) -> web.StreamResponse:
        try:
            return await self._serve(incoming)
        except Exception as error:
            self._failure = self._failure or error
            raise

    async def _serve(self, incoming: web.BaseRequest) -> web.StreamResponse:
        try:
            request = await read_request(incoming, self._config, self.names)
        except (OSError, HttpProcessingError, web.RequestPayloadError):
            return web.Response(status=400)
        request.response_id = self._id_to_read(incoming) if request.kind == "read" else _new_id()
        if self.plays_model and incoming.method == "POST" and (api := model.api_of(request.path)):
            try:
                request.conversation = model.read(api, request.document)
            except ValueError as problem:
                return web.json_response(model.error(api, 400, str(problem)), status=400)
        if (decision := await self._hooks.on_request(request)) == "proceed":
            self._apply(request)
            decision = await self._hooks.on_response(request)
        if decision == "drop" and incoming.transport:
            incoming.transport.abort()
        if request.conversation:
            return await _respond_as_model(incoming, request.conversation, request.reply, decision)
        if isinstance(decision, int):
            return web.json_response({"error": {"message": "A planned fault."}}, status=decision)
        if request.too_large:
            return web.json_response({"error": {"message": "The body is too large."}}, status=413)
        return await _respond(incoming, request.repeats or request, bool(request.repeats))

    def _id_to_read(self, incoming: web.BaseRequest) -> str:
        """Reading a thing twice must not change its id, or a correct retry would differ."""
        if ISSUED_ID.fullmatch(incoming.rel_url.name):
            return incoming.rel_url.name
        return self._read_ids.setdefault(incoming.raw_path, _new_id())


def _new_id() -> str:
    return f"id_{secrets.token_hex(8)}"


async def _respond(incoming: web.BaseRequest, first: Request, again: bool) -> web.StreamResponse:
    route, headers = first.route, {"Idempotent-Replayed": "true"} if again else {}

    def written(value: object) -> str:
        text = value if isinstance(value, str) else json.dumps(value)
        return text.replace("{id}", first.response_id)

    if route.stream is None:
        given = {} if route.response is None else route.response
        text = written({"id": "{id}"} | given if isinstance(given, dict) else given)
        kind = "application/json" if text.lstrip().startswith(("{", "[")) else "text/plain"
        return web.Response(status=route.status, text=text, content_type=kind, headers=headers)
    return await _stream(
        incoming, map(_event, route.stream, map(written, route.stream)), route.status, headers
    )


async def _respond_as_model(
    incoming: web.BaseRequest,
    conversation: model.Conversation,
    reply: model.Reply | None,
    decision: Decision,
) -> web.StreamResponse:
    if reply is None or isinstance(decision, int):
        status = decision if isinstance(decision, int) else 400
        error = model.error(conversation.api, status, conversation.unpaired or "A planned fault.")
        # An SDK's own retry would hide the error from the framework.
        return web.json_response(error, status=status, headers={"x-should-retry": "false"})
    if not conversation.stream:
        return web.json_response(model.document(conversation, reply))
    events = model.events(conversation, reply, cut=decision == "cut")
    return await _stream(
        incoming, (_event(e, e if isinstance(e, str) else json.dumps(e)) for e in events), 200, {}
    )


def _event(event: object, text: str) -> str:
    name = event.get("type") if isinstance(event, dict) else None
    lines = [f"event: {name}"] if name else []
    return "\n".join([*lines, *(f"data: {line}" for line in text.split("\n")), "", ""])


async def _stream(
    incoming: web.BaseRequest, events: Iterable[str], status: int, headers: dict[str, str]
) -> web.StreamResponse:
    response = web.StreamResponse(status=status, headers=headers)
    response.content_type = "text/event-stream"
    with suppress(ConnectionError):
        await response.prepare(incoming)
        for event in events:
            await response.write(event.encode())
        await response.write_eof()
    return response
