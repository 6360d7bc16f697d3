"""The mock service of one run, for trials and sweeps alike. It stands in for any HTTP API."""

import asyncio
import logging
import secrets
from typing import Literal, Protocol, TypeAlias

from aiohttp import web
from aiohttp.http import HttpProcessingError

from resume_conformance.harness.mock import model, responses
from resume_conformance.harness.mock.content import document_of
from resume_conformance.harness.mock.lists import listed
from resume_conformance.harness.mock.request import ISSUED_ID, Names, Request, read_request
from resume_conformance.harness.mock.routes import ServiceConfig
from resume_conformance.harness.mock.upstream import forwarded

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
    """`stored` has the request that first used each key, by its scope and key.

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
        self._hooks = hooks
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

    async def hang_up(self) -> None:
        """Close every connection, so that what a dead process had sent is not read later."""
        # One that is waiting to be accepted takes this many turns of the loop to show.
        for _ in range(4):
            await asyncio.sleep(0)
        for connection in (*(c.transport for c in self._http.connections), *self.mail_clients):
            if connection:
                connection.close()

    def earlier(self, request: Request) -> Request | None:
        """The request whose response this one would get again."""
        return self.stored.get((request.scope, request.key))

    async def process(self, request: Request) -> Decision:
        """Apply a request, as far as the hooks let it go."""
        try:
            if request.kind == "telemetry":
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
        if request.applied and request.key and not request.route.ignores_keys:
            self.stored[request.scope, request.key] = request
        if request.route.upstream:
            await self._pass_on(request)
        if request.applied:
            self.effects.append(request)

    async def _pass_on(self, request: Request) -> None:
        request.from_upstream = asyncio.ensure_future(forwarded(request))
        status, _, body = await request.from_upstream
        if status >= 300 and request.applied:
            request.applied = False
            self.stored.pop((request.scope, request.key), None)
        document = document_of(body.decode(errors="replace"))
        issued = document.get("id") if isinstance(document, dict) else None
        if request.applied and isinstance(issued, str) and len(issued) >= _SHORTEST_ID:
            request.response_id, self.names[issued] = issued, "{id}"

    def _refusal(self, request: Request) -> tuple[int, str]:
        most, key, first = self.config.max_key_length, request.key, request.repeats
        if most and len(key) > most:
            return 400, f"its key has {len(key)} characters, and the limit is {most}"
        if not self.config.like_stripe or request.kind != "effect":
            return 0, ""
        if first and first.fields != request.fields:
            return 400, "its key had been used with other parameters"
        if first and first.status == 500:
            return 500, "its key holds the 500 that it first got"
        for (scope, used), other in self.stored.items():
            if used == key and scope != request.scope:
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
        request.response_id = self._id_for(request)
        if self.plays_model and (api := unscripted_model_api(request)):
            try:
                request.conversation = model.read(api, request.document)
            except ValueError as problem:
                return web.json_response(model.error(api, 400, str(problem)), status=400)
        decision = await self.process(request)
        if decision == "drop":
            if incoming.transport:
                incoming.transport.abort()
            return web.Response(status=502)
        if conversation := request.conversation:
            if request.reply and not isinstance(decision, int):
                return await responses.of_model(incoming, conversation, request.reply, decision)
            return self._model_error(conversation, decision if isinstance(decision, int) else 400)
        if isinstance(decision, int):
            return responses.error(decision, _PLANNED)
        if request.status:
            return responses.error(request.status, f"The request is refused: {request.refusal}.")
        items = (
            listed(request, self.effects, self.config.like_stripe) if request.route.lists else None
        )
        return await responses.usual(incoming, request, items)

    def _model_error(self, conversation: model.Conversation, status: int) -> web.Response:
        cause = conversation.unpaired or f"The script has no turn {conversation.turns + 1}."
        error = model.error(conversation.api, status, cause if status == 400 else _PLANNED)
        # In a trial, an SDK's own retry would hide the error from the framework. A 503 lasts.
        retried = self.config.model.turn or status == 503
        headers = {"retry-after-ms": "1"} if retried else {"x-should-retry": "false"}
        return web.json_response(error, status=status, headers=headers)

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
    if answered or route.status != 200 or not isinstance(body, dict) or "model" not in body:
        return None
    return model.api_of(request.path)
