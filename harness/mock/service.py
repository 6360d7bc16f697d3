"""The mock service of one run. It stands in for any HTTP API."""

import json
import re
import secrets
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal

from aiohttp import web
from aiohttp.http import HttpProcessingError

from resume_conformance.harness.mock.content import compact, fields_of
from resume_conformance.harness.mock.routes import Route, ServiceConfig
from resume_conformance.harness.mock.server import LoopbackServer
from resume_conformance.harness.sweep.hiding import Hider

MAX_BODY_BYTES = 8 << 20
PATH_FIELD = ":path"
_READS = ("GET", "HEAD", "OPTIONS")
_ISSUED_ID = re.compile(r"id_[0-9a-f]{16}")
# A segment of a path that the program made up: a UUID, a hash, a token, a time.
_MADE_UP = re.compile(
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z]*\d)[0-9a-z]{16,}|\d{10,}", re.IGNORECASE
)


@dataclass(eq=False)
class Request:
    """`fields` are as sent. In `label` and `shape`, what is new in each run has a fixed name."""

    label: str
    kind: Literal["effect", "repeatable", "read"]
    route: Route
    key: str
    fields: dict[str, str]
    shape: dict[str, str]
    issued_ids: frozenset[str]
    client_port: int
    too_large: bool
    response_id: str
    # The rest is filled in as it is served. Numbers are those of events.
    process: str = ""
    site: str = ""
    arrived: int = 0
    applied: int = 0
    answered: bool = False
    repeats: "Request | None" = None


class Service:
    """`serve` is given each request. It calls `apply` if and when that is to happen."""

    def __init__(
        self, config: ServiceConfig, hider: Hider, serve: Callable[[Request], Awaitable[None]]
    ) -> None:
        self.server = LoopbackServer(self._handle)
        self.names: Mapping[str, str] = {}
        self._config, self._hider, self._serve = config, hider, serve
        self._by_key: dict[tuple[str, str], Request] = {}
        self._read_ids: dict[str, str] = {}

    def earlier(self, request: Request) -> Request | None:
        """The request whose response this one would get again. A key counts within its route,
        as two routes may stand for two services."""
        return self._by_key.get((request.label, request.key))

    def apply(self, request: Request) -> bool:
        """Whether it took effect."""
        request.repeats = self.earlier(request)
        if request.repeats or request.too_large or request.kind == "read":
            return False
        if request.key and not request.route.ignores_keys:
            self._by_key[request.label, request.key] = request
        return True

    async def _handle(self, incoming: web.BaseRequest) -> web.StreamResponse:
        try:
            body = await _read(incoming)
        except (OSError, HttpProcessingError, web.RequestPayloadError):
            return web.Response(status=400)
        await self._serve(request := self._parse(incoming, body))
        if request.too_large:
            return web.json_response({"error": {"message": "The body is too large."}}, status=413)
        return await _respond(incoming, request.repeats or request, bool(request.repeats))

    def _parse(self, incoming: web.BaseRequest, body: bytes | None) -> Request:
        text, path = (body or b"").decode(errors="surrogateescape"), incoming.path
        route = self._config.route_for(incoming.method, path, text)
        query, content_type = (
            incoming.rel_url.raw_query_string,
            incoming.headers.get("Content-Type"),
        )
        fields = fields_of(query, content_type or "", text)
        fields[PATH_FIELD] = path
        key = incoming.headers.get(route.key_header) or fields.get(route.key_field, "")
        key = "" if key == "null" else key
        fields.pop(route.key_field, None)
        named = [*incoming.headers.items(), *fields.items()]
        self._hider.learn_from(named, route.key_header, self.names)
        label = route.pattern or _MADE_UP.sub("*", self._fixed(path))
        reads = incoming.method in _READS or route.status >= 300
        peer = incoming.transport and incoming.transport.get_extra_info("peername")
        return Request(
            label=f"{incoming.method} {label}",
            kind="read" if reads else "repeatable" if route.repeatable else "effect",
            route=route,
            key=key,
            fields={name: compact(value) for name, value in fields.items()},
            shape={self._fixed(n): compact(self._fixed(value)) for n, value in fields.items()},
            issued_ids=frozenset(_ISSUED_ID.findall(f"{incoming.raw_path} {text}")),
            client_port=peer[1] if peer else 0,
            too_large=body is None,
            response_id=self._id_to_read(incoming) if reads else _new_id(),
        )

    def _id_to_read(self, incoming: web.BaseRequest) -> str:
        """Reading a thing twice must not change its id, or a correct retry would differ."""
        if _ISSUED_ID.fullmatch(incoming.rel_url.name):
            return incoming.rel_url.name
        return self._read_ids.setdefault(incoming.raw_path, _new_id())

    def _fixed(self, text: str) -> str:
        for value, name in self.names.items():
            text = text.replace(value, name)
        return _ISSUED_ID.sub("{id}", text)


def _new_id() -> str:
    return f"id_{secrets.token_hex(8)}"


async def _read(incoming: web.BaseRequest) -> bytes | None:
    """None if it is too large. It is read to its end even so, or the client would miss the 413."""
    if incoming.headers.get("Expect", "").lower() == "100-continue" and incoming.transport:
        incoming.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    async for chunk in incoming.content.iter_any():
        if len(body) <= MAX_BODY_BYTES:
            body += chunk
    return bytes(body) if len(body) <= MAX_BODY_BYTES else None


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
    response = web.StreamResponse(status=route.status, headers=headers)
    response.content_type = "text/event-stream"
    with suppress(ConnectionError):
        await response.prepare(incoming)
        for event in route.stream:
            lines = [f"data: {line}" for line in written(event).split("\n")]
            name = event.get("type") if isinstance(event, dict) else None
            lines[:0] = [f"event: {name}"] if name else []
            await response.write("\n".join([*lines, "", ""]).encode())
        await response.write_eof()
    return response
