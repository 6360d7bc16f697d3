"""How the mock service treats each route, and the reading of that from a config."""

import ipaddress
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Literal, TypeVar
from urllib.parse import urlsplit

import msgspec

from resume_conformance.reports.errors import InputError, suggest

MAIL = "SMTP"
_PATH = re.compile(rf"(?:([A-Za-z]+)\s+)?(/[^\s?#]*)|{MAIL}", re.IGNORECASE)
_WILDCARD = re.compile(r"\*|\{\w*\}")


class _Table(msgspec.Struct, frozen=True, rename="kebab", kw_only=True):
    pass


class _Keyed(_Table, frozen=True):
    key_header: str = ""
    key_field: str = ""


class Route(_Keyed, frozen=True):
    """`path` may begin with a method. The route is only for bodies that hold `contains`."""

    path: str = ""
    contains: str = ""
    status: int = 200
    response: dict[str, Any] | list[Any] | str | None = None
    stream: list[dict[str, Any] | str] | None = None
    lists: str = ""
    upstream: str = ""
    ignores_keys: bool = False
    repeatable: bool | Literal["after-crash"] = False
    idempotent: bool | None = None
    times: int | None = None
    needs_approval: bool = False
    varies: tuple[str, ...] | str = ()
    saved_time: bool = False

    @property
    def pattern(self) -> str:
        return self.path.split()[-1] if "/" in self.path else ""

    def wildcards(self, method: str, path: str) -> tuple[str, ...] | None:
        """What each wildcard stands for, or None if this is not the route."""
        if not self.pattern:
            return () if method == self.path.strip().upper() else None
        shape = "([^/]+)".join(map(re.escape, _WILDCARD.split(self.pattern.rstrip("/"))))
        match = method != MAIL and re.fullmatch(shape, path.rstrip("/"))
        methods = self.path.upper().split()[:-1]
        return match.groups() if match and methods in ([], [method]) else None


class ToolCall(_Table, frozen=True):
    name: str
    arguments: dict[str, Any] = {}


class ModelTurn(_Table, frozen=True):
    say: str = ""
    tools: tuple[ToolCall, ...] = ()
    contains: str = ""


class Model(_Table, frozen=True):
    turn: tuple[ModelTurn, ...] = ()


class ServiceConfig(_Keyed, frozen=True):
    route: tuple[Route, ...] = ()
    model: Model = Model()
    key_scope: Literal["route", "service"] = "route"
    max_key_length: int | None = None

    def route_for(self, method: str, path: str, body: str) -> Route:
        """The first that matches, with the place of its key filled in."""
        fitting = (r for r in self.route if r.wildcards(method, path) is not None)
        route = next((r for r in fitting if r.contains in body), Route())
        if route.key_header or route.key_field:
            return route
        header = self.key_header or ("" if self.key_field else "Idempotency-Key")
        return msgspec.structs.replace(route, key_header=header, key_field=self.key_field)


C = TypeVar("C", bound=ServiceConfig)
T = TypeVar("T", bound=_Table)


def config_from(data: Mapping[str, Any], source: str, kind: type[C]) -> C:
    table = _spelled(data)
    routes = [_route(r, place) for r, place in _tables(table, "route", "[[route]]", source)]
    model = table.pop("model", {})
    if not isinstance(model, Mapping):
        raise InputError(f"{source}: model must hold turns, each headed [[model.turn]].")
    model = _spelled(model)
    turns = [_turn(t, place) for t, place in _tables(model, "turn", "[[model.turn]]", source)]
    _convert(model, Model, f"{source}, model")
    config = _convert(table, kind, source)
    if config.max_key_length is not None and config.max_key_length < 1:
        raise InputError(f"{source}: max-key-length must be 1 or more. Stripe's is 255.")
    return msgspec.structs.replace(config, route=tuple(routes), model=Model(turn=tuple(turns)))


def loopback_address(address: str) -> tuple[str, int] | None:
    """The host and port of `HOST:PORT`, if the host is this machine's loopback."""
    with suppress(ValueError):
        parts = urlsplit(f"//{address}")
        host = "127.0.0.1" if parts.hostname == "localhost" else parts.hostname or ""
        plain = parts.netloc == address and parts.username is None
        if plain and parts.port and ipaddress.ip_address(host).is_loopback:
            return host, parts.port
    return None


def _tables(
    table: dict[str, Any], name: str, form: str, source: str
) -> list[tuple[dict[str, Any], str]]:
    listed = table.pop(name, [])
    if not isinstance(listed, list | tuple) or not all(isinstance(t, Mapping) for t in listed):
        raise InputError(f"{source}: {name} must be a list of tables, each headed {form}.")
    return [(_spelled(t), f"{source}, {name} {number}") for number, t in enumerate(listed, 1)]


def _route(table: dict[str, Any], place: str) -> Route:
    route = _convert(table, Route, place)
    for name, path in (("path", route.path), ("lists", route.lists or "/")):
        if not _PATH.fullmatch(path.strip()):
            raise InputError(
                f'{place}: {name} must look like "POST /v1/charges" or "/orders/*", '
                "with no host and no query."
            )
    if not 200 <= route.status <= 599:
        raise InputError(f"{place}: status must be from 200 to 599, not {route.status}.")
    answers = [name for name in ("response", "stream", "upstream") if name in table]
    if len(answers) > 1 or (route.lists and answers not in ([], ["response"])):
        first, second, *_ = [*answers, "lists"]
        raise InputError(f"{place} has both {first} and {second}. Keep one.")
    if route.times is not None and route.times < 0:
        raise InputError(f"{place}: times must be 0 or more, not {route.times}.")
    reads = route.lists or route.status >= 300 or route.path.upper().startswith(("GET ", "HEAD "))
    if (route.times is not None or route.needs_approval) and reads:
        raise InputError(f"{place}: this route has no effects, so remove times and needs-approval.")
    scheme, _, address = route.upstream.rstrip("/").partition("://")
    if route.upstream and not (scheme == "http" and loopback_address(address) and route.pattern):
        raise InputError(
            f'{place}: upstream must be a loopback address, as "http://127.0.0.1:8420".'
        )
    _check_json([route.response, route.stream], f"{place}: the response")
    varies = (route.varies,) if isinstance(route.varies, str) else route.varies
    return msgspec.structs.replace(route, varies=varies)


def _turn(table: dict[str, Any], place: str) -> ModelTurn:
    calls = _tables(table, "tools", '[[model.turn.tools]] or written { name = "refund" }', place)
    tools = tuple(_convert(call, ToolCall, at) for call, at in calls)
    turn = msgspec.structs.replace(_convert(table, ModelTurn, place), tools=tools)
    if not (turn.say or tools):
        raise InputError(f"{place} is empty. Give it say or tools.")
    _check_json([tool.arguments for tool in tools], f"{place}: an argument")
    return turn


def _check_json(value: object, what: str) -> None:
    try:
        json.dumps(value, allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} is not JSON ({error}). Quote that value.") from None


def _spelled(data: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).lower().replace("_", "-"): value for key, value in data.items()}


def _convert(table: dict[str, Any], kind: type[T], place: str) -> T:
    fields = {field.encode_name: field for field in msgspec.structs.fields(kind)}
    for name, value in table.items():
        if name not in fields:
            raise InputError(f"{place}: {name[:80]} is not a setting. {suggest(name[:80], fields)}")
        if name in _CHOICES and isinstance(value, str):
            table[name] = value.lower()
        try:
            msgspec.convert(table[name], fields[name].type)
        except msgspec.ValidationError as error:
            fix = f"Write {_CHOICES[name]}" if name in _CHOICES else str(error).replace("`", "")
            raise InputError(f"{place}: {name} has the wrong type. {fix}.") from None
    for name in (name for name, field in fields.items() if field.required and name not in table):
        raise InputError(f"{place} has no {name}. Add one.")
    return msgspec.convert(table, kind)


_CHOICES = {"repeatable": 'true, false or "after-crash"', "key-scope": '"route" or "service"'}
