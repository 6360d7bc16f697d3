"""Reads routes and the model's script from a config, and refuses what could never work."""

import ipaddress
import json
import re
from collections.abc import Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec

from resume_conformance.harness.mock.routes import (
    MAIL,
    READS,
    Model,
    ModelTurn,
    Process,
    Route,
    ServiceConfig,
    Table,
    ToolCall,
)
from resume_conformance.reports.errors import InputError, suggest

_PATH = re.compile(rf"(?:([A-Za-z]+)\s+)?(/[^\s?#]*)|{MAIL}|MCP \S+", re.IGNORECASE)
_CHOICES = {
    "repeatable": 'true, false or "after-crash"',
    "may-be-lost": '"after-crash"',
    "key-scope": '"route" or "service"',
}
_JSON_TYPES = ("string", "integer", "number", "boolean", "object", "array")
_OF_KEYS = ("key-header", "key-field", "saved-time")
_OF_REPEATS = ("ignores-keys", "idempotent", "repeatable", "may-be-lost")
_OF_EFFECTS = (*_OF_KEYS, *_OF_REPEATS, "times", "needs-approval", "undoes", "any-order")
_OF_HTTP = (
    *_OF_KEYS,
    "status",
    "response",
    "stream",
    "lists",
    "upstream",
    "idempotent",
    "host",
    "tool",
)

C = TypeVar("C", bound=ServiceConfig)
T = TypeVar("T", bound=Table)


def config_from(data: Mapping[str, Any], source: str, kind: type[C]) -> C:
    table = _spelled(data)
    routes: list[Route] = []
    for settings, place in _tables(table, "route", "[[route]]", source):
        route = _route(settings, place)
        for number, earlier in enumerate(routes, 1):
            if _shadows(earlier, route):
                raise InputError(
                    f"{place} ({route.name}) can never match, since route {number} "
                    f"({earlier.name}) takes its calls. Put it first, or join the two."
                )
        routes.append(route)
    if processes := _tables(table, "process", "[[process]]", source):
        table["process"] = [
            msgspec.to_builtins(_convert(p, Process, place)) for p, place in processes
        ]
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
    paths = {
        "path": route.path or "/" * bool(route.tool),
        "lists": route.lists or "/",
        "undoes": route.undoes or "/",
    }
    for name, path in paths.items():
        if not _PATH.fullmatch(path.strip()) or (name != "undoes" and path.startswith("MCP ")):
            raise InputError(
                f'{place}: {name} must look like "POST /v1/charges" or "/orders/*", '
                "with no query. A host goes in `host`."
            )
    if not 200 <= route.status <= 599:
        raise InputError(f"{place}: status must be from 200 to 599, not {route.status}.")
    answers = [name for name in ("response", "stream", "upstream") if name in table]
    if len(answers) > 1 or (route.lists and answers not in ([], ["response"])):
        first, second, *_ = [*answers, "lists"]
        raise InputError(f"{place} has both {first} and {second}. Keep one.")
    if route.times is not None and route.times < 0:
        raise InputError(f"{place}: times must be 0 or more, not {route.times}.")
    for names, why in _inapplicable(route):
        if given := [name for name in names if name in table]:
            raise InputError(f"{place}: {' and '.join(given)} cannot apply, since {why}")
    if not re.fullmatch(r"[\w.*-]*", route.host):
        raise InputError(f'{place}: host must look like "api.example.com", with no scheme or port.')
    for kind in set(route.arguments.values()) - set(_JSON_TYPES):
        raise InputError(
            f"{place}: {kind[:80]!r} is no argument's type. Use one of {', '.join(_JSON_TYPES)}."
        )
    scheme, is_url, address = route.upstream.rstrip("/").partition("://")
    if is_url and not (scheme == "http" and loopback_address(address)):
        raise InputError(
            f'{place}: upstream must be a loopback address, as "http://127.0.0.1:8420", or the '
            "name of a process."
        )
    _check_json([route.response, route.stream], f"{place}: the response")
    varies = (route.varies,) if isinstance(route.varies, str) else route.varies
    return msgspec.structs.replace(route, varies=varies)


def _inapplicable(route: Route) -> list[tuple[tuple[str, ...], str]]:
    """Settings that could change nothing on this route, and why."""
    no_effects, remove = "this route has no effects", "Remove one or the other."
    cases = [
        (route.method == MAIL, _OF_HTTP, "SMTP has no keys and no responses. Remove that."),
        (route.status >= 300, (*_OF_EFFECTS, "effect"), f"{no_effects} at that status. {remove}"),
        (route.lists, _OF_EFFECTS, f"{no_effects}: it lists. {remove}"),
        (route.lists and route.effect, ("effect",), f"a route that lists is a read. {remove}"),
        (route.effect is False, _OF_EFFECTS, f"{no_effects}. {remove}"),
        (
            route.method in READS and not route.effect,
            _OF_EFFECTS,
            f"{no_effects}: a {route.method} is a read. If it does act, add effect = true.",
        ),
        (not route.tool, ("arguments",), "they are those of an MCP tool. Add tool."),
        (route.tool, ("stream", "lists", "status"), f"a tool answers with its response. {remove}"),
        (route.ignores_keys, _OF_KEYS, f"this route ignores keys. {remove}"),
        (route.repeatable is True, ("may-be-lost", "undoes"), f"it is repeatable. {remove}"),
    ]
    return [(names, why) for applies, names, why in cases if applies]


def _shadows(earlier: Route, later: Route) -> bool:
    method = later.method or "POST" * bool(later.tool)
    covered = earlier.wildcards(method, later.pattern) is not None or earlier.pattern == "/**"
    covered &= "**" not in later.pattern or "**" in earlier.pattern
    narrower = earlier.tool not in ("", later.tool) or earlier.method not in ("", method)
    same_host = fnmatchcase(later.host, earlier.host or "*")
    return covered and same_host and not narrower and earlier.contains in later.contains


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
