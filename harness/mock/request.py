"""A request to the mock service, and the reading of one from HTTP."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiohttp import web

from resume_conformance.harness.mock.content import document_of, fields_of
from resume_conformance.harness.mock.model import Conversation, Reply
from resume_conformance.harness.mock.operations import Kind, kind_of, operations_of, rpc_calls
from resume_conformance.harness.mock.routes import Route, ServiceConfig

MAX_BODY_BYTES = 8 << 20
PATH_FIELD = ":path"
ISSUED_ID = re.compile(r"id_[0-9a-f]{16}")
# What a program makes up: a UUID, a hash, a token, a time.
GENERATED_ID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z]{0,64}\d)[0-9a-z]{16,}|\d{10,}",
    re.IGNORECASE,
)
_LONGEST_OPERATION = 80


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(eq=False)
class Request:
    """`label` names its call, and `route_number` is its route's place in the config, from 1.

    `repeats` is the request whose stored response this one gets. `status` is the error that it
    gets, if any, and `refusal` says why. A request to the scripted model has a `conversation`, to
    which a hook gives the `reply`."""

    method: str
    path: str
    label: str
    kind: Kind
    route: Route
    route_number: int
    key: str
    fields: dict[str, str]
    connection: asyncio.BaseTransport | None
    headers: Mapping[str, str] = field(default_factory=dict)
    document: Any = None
    operation: str = ""
    target: str = ""
    body: bytes = field(default=b"", repr=False)
    status: int = 0
    applied: bool = False
    repeats: "Request | None" = None
    refusal: str = ""
    response_id: str = ""
    from_upstream: "asyncio.Future[Response] | None" = None
    conversation: Conversation | None = None
    reply: Reply | None = None

    def __post_init__(self) -> None:
        peer = self.connection and self.connection.get_extra_info("peername")
        self.client_port: int = peer[1] if peer else 0

    @property
    def abandoned(self) -> bool:
        """Its client has closed the connection."""
        return not self.connection or self.connection.is_closing()

    @property
    def scope(self) -> str:
        """Where its key counts: on its route, or else on its very path."""
        return self.label if self.route.pattern else f"{self.method} {self.path} {self.operation}"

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
        return GENERATED_ID.sub("*", self.fixed(path))


async def read_request(incoming: web.BaseRequest, config: ServiceConfig, names: Names) -> Request:
    body = await _body(incoming)
    text, path = (body or b"").decode(errors="surrogateescape"), incoming.path
    method, document = incoming.method, document_of(text)
    number, route = config.route_for(method, path, text)
    content_type = incoming.headers.get("Content-Type", "")
    fields = fields_of(incoming.rel_url.raw_query_string, content_type, text) | {PATH_FIELD: path}
    key = incoming.headers.get(route.key_header) or fields.get(route.key_field, "")
    named = [*incoming.headers.items(), *fields.items()]
    key_names = (route.key_header.lower(), route.key_field.lower())
    shown = names.of_path(path, (pair for pair in named if pair[0].lower() not in key_names))
    operations = operations_of(document)
    operation = ",".join(dict.fromkeys(name for name, _ in operations))[:_LONGEST_OPERATION]
    reads = bool(operations) and all(only_reads for _, only_reads in operations)
    for index, _ in enumerate(rpc_calls(document)):
        # It pairs a response with its request, and each process counts from 1.
        fields.pop(f"{index}.id" if isinstance(document, list) else "id", None)
    # Stripe's docs say that a key has no effect on a DELETE.
    keyless = key == "null" or (config.like_stripe and method == "DELETE")
    request = Request(
        method=method,
        path=path,
        label=f"{method} {route.pattern or shown} {names.fixed(operation)}".rstrip(),
        kind=kind_of(method, path, route, content_type, fields, reads),
        route=route,
        route_number=number,
        key="" if keyless else key,
        fields=fields,
        connection=incoming.transport,
        headers=incoming.headers,
        document=document,
        operation=operation,
        target=incoming.raw_path,
        body=body or b"",
    )
    if body is None:
        request.status, request.refusal = 413, "its body is past the limit of 8 MiB"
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
