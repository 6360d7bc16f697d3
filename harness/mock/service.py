"""The mock service of one run, for trials and sweeps alike. It stands in for any HTTP API."""

import asyncio
import logging
import secrets
import ssl
from collections.abc import Callable
from typing import Literal, Protocol, TypeAlias

from aiohttp import web
from aiohttp.http import HttpProcessingError

from resume_conformance.harness.mock import mcp, model, responses, upstream
from resume_conformance.harness.mock.content import document_of
from resume_conformance.harness.mock.request import (
    ISSUED_ID,
    Names,
    Request,
    Response,
    read_request,
)
from resume_conformance.harness.mock.routes import ServiceConfig

__all__ = ["Decision", "Request", "Service", "ServiceHooks"]

# Go on as usual, close the connection, end a model's stream early (cleanly, or by closing the
# connection), or answer with this status.
Decision: TypeAlias = Literal["proceed", "drop", "cut", "reset"] | int

_PLANNED = "A planned fault."
# A shorter id of an upstream's might be any word or number.
_SHORTEST_ID = 8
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
    """`stored` has the request that first used each key, by its scope and key. `upstreams` has the
    address of each of the run's own processes, and `hosts` are those that have been asked.

    Stripe's rules are those of docs.stripe.com/api/idempotent_requests. That a second DELETE gets
    a 404 is shown in github.com/stripe/stripe-go/issues/1887."""

    def __init__(
        self, hooks: ServiceHooks, config: ServiceConfig | None = None, names: Names | None = None
    ) -> None:
        self.config = config or ServiceConfig()
        self.names = Names() if names is None else names
        self.plays_model = bool(self.config.model.turn)
        self.stored: dict[tuple[str, str], Request] = {}
        self.effects: list[Request] = []
        self.mail_clients: list[asyncio.BaseTransport] = []
        self.upstreams: dict[str, str] = {}
        self.hosts: set[str] = set()
        self.was_asked_for_tools = False
        self.handshakes = 0
        self._hooks = hooks
        self._hung_up: set[object] = set()
        self._stored_responses: dict[str, list[object]] = {}
        self._hints: dict[str, dict[str, mcp.Json]] = {}
        self._failure: Exception | None = None
        self._read_ids: dict[str, str] = {}

    async def start(self) -> int:
        """Listen on loopback, and return the port. A request is served even if its client dies."""
        self.http = web.Server(self._handle, access_log=None, logger=_LOG)
        self._server = await asyncio.get_running_loop().create_server(self.http, "127.0.0.1", 0)
        port: int = self._server.sockets[0].getsockname()[1]
        return port

    async def close(self) -> None:
        """Raises the first error of our own, which must not pass for the client's."""
        self._server.close()
        await self.http.shutdown(0.01)
        if self._failure:
            raise self._failure

    def mail(self, starttls: ssl.SSLContext | None = None) -> asyncio.Protocol:
        # Imported late, since most programs send no mail.
        from resume_conformance.harness.mock.mail import mail_protocol

        return mail_protocol(self, starttls)

    def hang_up(self, is_alive: Callable[[int], bool]) -> None:
        """Close each connection but those whose port `is_alive`, and drop what it has sent. A dead
        process's request must not pass for its successor's."""
        clients = [(handler, handler.transport) for handler in self.http.connections]
        for handler, connection in (*clients, *((None, mail) for mail in self.mail_clients)):
            if connection is None or connection.is_closing():
                self._hung_up.add(handler)
            elif not is_alive((connection.get_extra_info("peername") or (0, 0))[1]):
                self._hung_up.add(handler)
                connection.close()

    def earlier(self, request: Request) -> Request | None:
        """The request whose response this one would get again."""
        return self.stored.get((request.scope, request.key))

    async def process(self, request: Request) -> Decision:
        """Apply a request, as far as the hooks let it go."""
        try:
            if request.kind == "no call":
                return "proceed"
            if (decision := await self._hooks.on_request(request)) != "proceed":
                return decision
            await self._apply(request)
            decision = await self._hooks.on_response(request)
        except Exception as error:
            self._failure = self._failure or error
            return "drop"
        if isinstance(decision, int):
            request.status = decision
        return decision

    async def _apply(self, request: Request) -> None:
        request.repeats = self.earlier(request)
        if not request.status:
            request.status, request.refusal = self._refusal(request)
        if request.repeats or request.status:
            return
        request.applied = request.kind != "read"
        if request.applied and "{number}" in str(request.route.response):
            # Ten digits, as a shorter number might stand anywhere in a later request.
            request.number = 10**9 + secrets.randbelow(10**8)
            self.names[str(request.number)] = "{id}"
        if request.applied and request.key and not request.route.ignores_keys:
            self.stored[request.scope, request.key] = request
        if request.route.upstream:
            await self._pass_on(request)
        if request.applied:
            self.effects.append(request)

    async def _pass_on(self, request: Request) -> None:
        request.from_upstream = asyncio.ensure_future(self._forwarded(request, request.body))
        status, _, body = await request.from_upstream
        if request.applied and (
            status >= 300 or (request.is_mcp and mcp.has_failed(mcp.outcome_in(body)))
        ):
            request.applied = False
            self.stored.pop((request.scope, request.key), None)
        document = document_of(body.decode(errors="replace"))
        issued = document.get("id") if isinstance(document, dict) else None
        if request.applied and isinstance(issued, str) and len(issued) >= _SHORTEST_ID:
            request.response_id, self.names[issued] = issued, "{id}"

    async def _forwarded(self, request: Request, body: bytes) -> Response:
        name = request.route.upstream
        return await upstream.forwarded(
            request, self.upstreams.get(name, name), body, name in self.upstreams
        )

    async def _ask_what_the_tool_does(self, request: Request) -> None:
        """The server's own list says whether a tool only reads, or may be repeated."""
        name = request.route.upstream
        if request.operation not in self._hints.get(name, ()):
            listed = await self._forwarded(request, mcp.LIST_TOOLS)
            self._hints[name] = mcp.hints_in(mcp.outcome_in(listed.body))
        hints = self._hints[name].get(request.operation, {})
        if hints.get("readOnlyHint") or hints.get("idempotentHint"):
            request.kind = "read" if hints.get("readOnlyHint") else "repeatable"

    def _refusal(self, request: Request) -> tuple[int, str]:
        most = request.rule.max_key_length if request.rule else self.config.max_key_length
        key, first = request.key, request.repeats
        if most and len(key) > most:
            return 400, f"its key has {len(key)} characters, and the limit is {most}"
        if not request.like_stripe or request.kind != "effect":
            return 0, ""
        if first and first.fields != request.fields:
            return 400, "its key had been used with other parameters"
        if first and first.status == 500:
            return 500, "its key holds the 500 that it first got"
        for (scope, used), other in self.stored.items():
            if used == key and scope != request.scope and other.account == request.account:
                return 400, f"its key had been used for {other.label}"
        deletes = (e.path for e in self.effects if e.method == request.method == "DELETE")
        return (404, "it has been deleted") if request.path in deletes else (0, "")

    async def _handle(self, incoming: web.BaseRequest) -> web.StreamResponse:
        try:
            return await self._serve(incoming)
        except Exception as error:
            self._failure = self._failure or error
            raise

    async def _serve(self, incoming: web.BaseRequest) -> web.StreamResponse:
        try:
            request = await read_request(incoming, self.config, self.names)
        except (OSError, HttpProcessingError, web.RequestPayloadError):
            return web.Response(status=400)
        if incoming.protocol in self._hung_up:
            return web.Response(status=400)
        request.response_id, name = self._id_for(request), request.route.upstream
        self.hosts.add(request.host)
        if request.is_mcp and request.kind == "no call":
            if name:
                return await self._pass_on_handshake(incoming, request, name)
            self.was_asked_for_tools = True
            return mcp.handshake(request, self.config.route)
        if request.is_mcp and name and request.kind == "effect" and not request.route.effect:
            await self._ask_what_the_tool_does(request)
        if self.plays_model and (api := unscripted_model_api(request)):
            try:
                request.conversation = model.read(api, self._whole_conversation(request))
            except ValueError as problem:
                return web.json_response(model.error(api, 400, str(problem)), status=400)
        decision = await self.process(request)
        if decision == "drop":
            if incoming.transport:
                incoming.transport.abort()
            return web.Response(status=502)
        if conversation := request.conversation:
            if request.reply and not isinstance(decision, int):
                self._store_response(request, request.reply)
                return await responses.of_model(incoming, conversation, request.reply, decision)
            return self._model_error(conversation, decision if isinstance(decision, int) else 400)
        if isinstance(decision, int):
            return responses.error(decision, _PLANNED)
        if request.status:
            return responses.error(request.status, f"The request is refused: {request.refusal}.")
        return await responses.usual(incoming, request, self.effects)

    async def _pass_on_handshake(
        self, incoming: web.BaseRequest, request: Request, name: str
    ) -> web.StreamResponse:
        """`handshakes` counts those that a client waits for. A GET is a stream that stays open."""
        awaited = request.method == "POST"
        self.handshakes += awaited
        try:
            return await upstream.streamed(incoming, request, self.upstreams.get(name, name))
        finally:
            self.handshakes -= awaited

    def _whole_conversation(self, request: Request) -> dict[str, object]:
        """OpenAI keeps what came before a `previous_response_id`. Gemini streams by its path."""
        body = request.document
        if isinstance(given := body.get("input"), str):
            body["input"] = given = [{"role": "user", "content": given}]
        if previous := body.pop("previous_response_id", None):
            if previous not in self._stored_responses or not isinstance(given, list):
                raise ValueError(f"Previous response with id {previous!r} not found.")
            body["input"] = [*self._stored_responses[previous], *given]
        return {"stream": ":streamGenerateContent" in request.path, **body}

    def _store_response(self, request: Request, reply: model.Reply) -> None:
        asked, body = request.conversation, request.document
        if asked and asked.api == "responses" and body.get("store") is not False:
            output = model.document(asked, reply)["output"]
            self._stored_responses[reply.id] = [*body["input"], *output]

    def _model_error(self, conversation: model.Conversation, status: int) -> web.Response:
        cause = conversation.unpaired or f"The script has no turn {conversation.turns + 1}."
        error = model.error(conversation.api, status, cause if status == 400 else _PLANNED)
        # In a trial, an SDK's own retry would hide the error from the framework. A 503 lasts.
        retried = self.config.model.turn or status == 503
        headers = {"retry-after-ms": "1"} if retried else {"x-should-retry": "false"}
        return responses.closing(web.json_response(error, status=status, headers=headers))

    def _id_for(self, request: Request) -> str:
        """Reading a thing twice must not change its id, or a correct retry would differ."""
        fresh = f"id_{secrets.token_hex(8)}"
        if request.kind != "read" and not request.idempotent:
            return fresh
        if ISSUED_ID.fullmatch(last := request.path.rpartition("/")[2]):
            return last
        asked = request.target if request.kind == "read" else f"{request.method} {request.target}"
        asked += request.operation
        return self._read_ids.setdefault(asked, fresh)


def unscripted_model_api(request: Request) -> model.Api | None:
    """The model API that a request is for, unless its route has an answer of its own."""
    route, body = request.route, request.document
    answered = route.response is not None or route.stream is not None or route.upstream
    if answered or route.status != 200 or not isinstance(body, dict):
        return None
    return model.api_of(request.path) if body.keys() & {"model", "contents"} else None
