"""A request to the mock service, and the reading of one from HTTP."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from aiohttp import web

from resume_conformance.harness.mock.content import document_of, fields_of
from resume_conformance.harness.mock.model import Conversation, Reply
from resume_conformance.harness.mock.routes import Route, ServiceConfig

MAX_BODY_BYTES = 8 << 20
PATH_FIELD = ":path"
ISSUED_ID = re.compile(r"id_[0-9a-f]{16}")
# What a program makes up: a UUID, a hash, a token, a time.
MADE_UP = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z]{0,64}\d)[0-9a-z]{16,}|\d{10,}",
    re.IGNORECASE,
)
_READS = ("GET", "HEAD", "OPTIONS")


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(eq=False)
class Request:
    """`label` names its route. `repeats` is the request whose stored response this one gets, and
    `refusal` says why its key is refused. A request to the scripted model has a `conversation`, to
    which a hook gives the `reply`."""

    method: str
    path: str
    label: str
    kind: Literal["effect", "repeatable", "read"]
    route: Route
    key: str
    headers: Mapping[str, str]
    document: Any
    fields: dict[str, str]
    client_port: int
    too_large: bool = False
    target: str = ""
    body: bytes = field(default=b"", repr=False)
    applied: bool = False
    repeats: "Request | None" = None
    refusal: str = ""
    response_id: str = ""
    from_upstream: "asyncio.Future[Response] | None" = None
    conversation: Conversation | None = None
    reply: Reply | None = None

    @property
    def idempotent(self) -> bool:
        if self.route.idempotent is None:
            return self.method in ("PUT", "DELETE")
        return self.route.idempotent


class Names(dict[str, str]):
    """Fixed names, such as `{run}`, for the values that are new in each run."""

    def fixed(self, text: str) -> str:
        for value, name in self.items():
            text = text.replace(value, name)
        return ISSUED_ID.sub("{id}", text)

    def of_path(self, path: str, named: Iterable[tuple[str, str]]) -> str:
        """`named` are the request's headers and fields."""
        return MADE_UP.sub("*", self.fixed(path))


async def read_request(incoming: web.BaseRequest, config: ServiceConfig, names: Names) -> Request:
    body = await _body(incoming)
    text, path = (body or b"").decode(errors="surrogateescape"), incoming.path
    route = config.route_for(incoming.method, path, text)
    content_type = incoming.headers.get("Content-Type", "")
    fields = fields_of(incoming.rel_url.raw_query_string, content_type, text) | {PATH_FIELD: path}
    key = incoming.headers.get(route.key_header) or fields.get(route.key_field, "")
    named = [*incoming.headers.items(), *fields.items()]
    key_names = (route.key_header.lower(), route.key_field.lower())
    shown = names.of_path(path, (pair for pair in named if pair[0].lower() not in key_names))
    reads = incoming.method in _READS or route.status >= 300 or route.lists
    peer = incoming.transport and incoming.transport.get_extra_info("peername")
    request = Request(
        method=incoming.method,
        path=path,
        label=f"{incoming.method} {route.pattern or shown}",
        kind="read" if reads else "repeatable" if route.repeatable is True else "effect",
        route=route,
        key="" if key == "null" else key,
        headers=incoming.headers,
        document=document_of(text),
        fields=fields,
        client_port=peer[1] if peer else 0,
        too_large=body is None,
        target=incoming.raw_path,
        body=body or b"",
    )
    if request.idempotent and route.key_field == PATH_FIELD:
        # A later PUT to the same path is a new state of that resource, and no repeat.
        request.key = ""
    else:
        fields.pop(route.key_field, None)
    return request


async def _body(incoming: web.BaseRequest) -> bytes | None:
    """None if it is too large. It is read to its end even so, or the client would miss the 413."""
    if incoming.headers.get("Expect", "").lower() == "100-continue" and incoming.transport:
        incoming.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    async for chunk in incoming.content.iter_any():
        if len(body) <= MAX_BODY_BYTES:
            body += chunk
    return bytes(body) if len(body) <= MAX_BODY_BYTES else None
