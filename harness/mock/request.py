"""A request to the mock service, and the reading of one from HTTP."""

import asyncio
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from aiohttp import web

from resume_conformance.harness.mock import known, operations
from resume_conformance.harness.mock.content import document_of, fields_of
from resume_conformance.harness.mock.model import Conversation, Reply
from resume_conformance.harness.mock.routes import Route, ServiceConfig

MAX_BODY_BYTES = 8 << 20
PATH_FIELD, ACCOUNT_FIELD = ":path", ":account"
# These say whose money it is, and each account has keys of its own.
_ACCOUNT_HEADERS = ("Stripe-Account", "Stripe-Context")
ISSUED_ID = re.compile(r"id_[0-9a-f]{16}")
# What a program makes up: a UUID, a hash, a token, a time.
GENERATED_ID = re.compile(
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=[a-z]{0,64}\d)[0-9a-z]{16,}|\d{10,}",
    re.IGNORECASE,
)
# What is left of a credential in a path, such as Telegram's, once its ids are taken out.
_TOKEN = re.compile(r"bot[\d*]+:.*|(?=.*[A-Z])(?=.*[a-z])(?=.*[\d*])[\w*=-]{24,}")
_LONGEST_OPERATION = 80
_OWN_HOST = re.compile(r"^(?:127\.0\.0\.1|[^.]*)(?::\d+)?$|:\d+$")
_OF_THE_PROTOCOL = re.compile(r"(\d+\.)?id|params\._meta\b.*")


class Response(NamedTuple):
    status: int
    headers: Mapping[str, str]
    body: bytes


@dataclass(eq=False)
class Request:
    """`label` names its call, and `route_number` is its route's place in the config, from 1.

    `repeats` is the request whose stored response this one gets. `status` is the error that it
    gets, if any, and `refusal` says why. `host` is empty at the mock's own address, and `rule` is
    what is known of that host. A request to the scripted model has a `conversation`, to
    which a hook gives the `reply`."""

    method: str
    path: str
    label: str
    kind: operations.Kind
    route: Route
    route_number: int
    key: str
    fields: dict[str, str]
    connection: asyncio.BaseTransport | None
    headers: Mapping[str, str] = field(default_factory=dict)
    document: Any = None
    operation: str = ""
    host: str = ""
    rule: known.Rule | None = None
    takes_key: bool = False
    like_stripe: bool = False
    is_mcp: bool = False
    number: int = 0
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
        is_whole = self.route.pattern and "**" not in self.route.pattern
        place = self.label if is_whole else f"{self.method} {self.path} {self.operation}"
        return f"{self.account} {place}"

    @property
    def account(self) -> str:
        return f"{self.host} {self.fields.get(ACCOUNT_FIELD, '')}"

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
        segments = GENERATED_ID.sub("*", self.fixed(path)).split("/")
        return "/".join("*" if _TOKEN.fullmatch(segment) else segment for segment in segments)


async def read_request(incoming: web.BaseRequest, config: ServiceConfig, names: Names) -> Request:
    body = await _body(incoming)
    text, method, path = (
        (body or b"").decode(errors="surrogateescape"),
        incoming.method,
        incoming.path,
    )
    host, document = _OWN_HOST.sub("", incoming.headers.get("Host", "").lower()), document_of(text)
    tool, rule = operations.mcp_tool(document), known.rule_for(method, host, path, text)
    number, route = config.route_for(method, host, path, text, tool)
    route = known.with_rule(route, rule, path) if rule else route
    content_type = incoming.headers.get("Content-Type", "")
    fields = fields_of(incoming.rel_url.raw_query_string, content_type, text) | {PATH_FIELD: path}
    for account in filter(None, map(incoming.headers.get, _ACCOUNT_HEADERS)):
        fields[ACCOUNT_FIELD] = account
    found = [(tool, False)] if tool else operations.operations_of(document)
    reads = bool(found) and all(only_reads for _, only_reads in found)
    request = Request(
        method=method,
        path=path,
        label="",
        kind=operations.kind_of(method, path, route, content_type, fields, reads),
        route=route,
        route_number=number,
        key="",
        fields=fields,
        connection=incoming.transport,
        headers=incoming.headers,
        document=document,
        operation=",".join(dict.fromkeys(name for name, _ in found))[:_LONGEST_OPERATION],
        host=host,
        rule=rule,
        like_stripe=rule.stripe if rule else config.key_scope == "service",
        is_mcp=bool(tool) or operations.is_mcp_handshake(document, incoming.headers),
        target=incoming.raw_path,
        body=body or b"",
    )
    key_names = _take_key(request, config)
    named = (
        pair
        for pair in (*incoming.headers.items(), *fields.items())
        if pair[0].lower() not in key_names
    )
    shown = names.of_path(path, named)
    place = f"{method} {host}{shown if '**' in route.pattern else route.pattern or shown}"
    request.label = f"{'MCP' if tool else place} {names.fixed(request.operation)}".rstrip()
    # JSON-RPC's id pairs a response with its request, and each process counts from 1.
    for name in list(fields) if operations.rpc_calls(document) else ():
        if _OF_THE_PROTOCOL.fullmatch(name):
            del fields[name]
    if (request.is_mcp and not tool) or (known.is_telemetry(host) and not number):
        request.kind = "no call"
    if body is None:
        request.status, request.refusal = 413, "its body is past the limit of 8 MiB"
    return request


def _take_key(request: Request, config: ServiceConfig) -> tuple[str, str]:
    """Move the key out of the fields. Returns the names of its header and its field."""
    route, rule = request.route, request.rule
    is_named = bool(route.key_header or route.key_field)
    place = route if is_named or rule else config
    header = place.key_header or ("" if place.key_field else "Idempotency-Key")
    request.takes_key = is_named or not rule or rule.takes_key
    # A later PUT to the same path is a new state of that resource, and no repeat.
    if not (request.idempotent and place.key_field == PATH_FIELD):
        key = request.fields.pop(place.key_field, "")
        key = request.headers.get(header) or key
        # Stripe's docs say that a key has no effect on a DELETE.
        is_void = key == "null" or (request.like_stripe and request.method == "DELETE")
        request.key = key if request.takes_key and not is_void else ""
    return header.lower(), place.key_field.lower()


async def _body(incoming: web.BaseRequest) -> bytes | None:
    """None if it is too large. It is read to its end even so, or the client would miss the 413."""
    if incoming.headers.get("Expect", "").lower() == "100-continue" and incoming.transport:
        incoming.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    body = bytearray()
    async for chunk in incoming.content.iter_any():
        if len(body) <= MAX_BODY_BYTES:
            body += chunk
    return bytes(body) if len(body) <= MAX_BODY_BYTES else None
