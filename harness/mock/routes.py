"""How the mock service treats each route."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.files import load_toml

MAX_CONFIG_BYTES = 1 << 20
_PATH = re.compile(r"(?:([A-Za-z]+)\s+)?(/[^\s?#]*)")
_WILDCARD = re.compile(r"\*|\{\w*\}")


class _Keyed(msgspec.Struct, frozen=True, rename="kebab", kw_only=True):
    key_header: str = ""
    key_field: str = ""


class Route(_Keyed, frozen=True):
    """`path` may begin with a method. The route is only for bodies that hold `contains`."""

    path: str = ""
    contains: str = ""
    status: int = 200
    response: dict[str, Any] | list[Any] | str | None = None
    stream: list[dict[str, Any] | str] | None = None
    ignores_keys: bool = False
    repeatable: bool = False

    @property
    def pattern(self) -> str:
        return self.path.split()[-1] if self.path else ""

    def matches(self, method: str, path: str, body: str) -> bool:
        *methods, pattern = self.path.split()
        shape = "[^/]+".join(map(re.escape, _WILDCARD.split(pattern.rstrip("/"))))
        return (
            all(wanted.upper() == method for wanted in methods)
            and re.fullmatch(shape, path.rstrip("/")) is not None
            and self.contains in body
        )


class ServiceConfig(_Keyed, frozen=True):
    route: tuple[Route, ...] = ()

    def route_for(self, method: str, path: str, body: str) -> Route:
        """The first that matches, with the place of its key filled in."""
        route = next((r for r in self.route if r.matches(method, path, body)), Route())
        if route.key_header or route.key_field:
            return route
        header = self.key_header or ("" if self.key_field else "Idempotency-Key")
        return msgspec.structs.replace(route, key_header=header, key_field=self.key_field)


_Table = TypeVar("_Table", bound=_Keyed)


def load_config(path: Path) -> ServiceConfig:
    return config_from(load_toml(path, MAX_CONFIG_BYTES), str(path))


def config_from(data: Mapping[str, Any], source: str) -> ServiceConfig:
    table = _spelled(data)
    listed = table.pop("route", [])
    if not isinstance(listed, list | tuple) or not all(isinstance(r, Mapping) for r in listed):
        raise InputError(f"{source}: route must be a list of tables, each headed [[route]].")
    routes = (_route(r, f"{source}, route {number}") for number, r in enumerate(listed, 1))
    return msgspec.structs.replace(_convert(table, ServiceConfig, source), route=tuple(routes))


def _route(data: Mapping[str, Any], place: str) -> Route:
    route = _convert(_spelled(data), Route, place)
    if not _PATH.fullmatch(route.path.strip()):
        raise InputError(
            f'{place}: path must look like "POST /v1/charges" or "/orders/*", '
            "with no host and no query."
        )
    if not 200 <= route.status <= 599:
        raise InputError(f"{place}: status must be from 200 to 599, not {route.status}.")
    if route.response is not None and route.stream is not None:
        raise InputError(f"{place} has both a response and a stream. Keep one.")
    try:
        json.dumps([route.response, route.stream], allow_nan=False)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"{place}: the response is not JSON ({error}). Quote that value."
        ) from None
    return route


def _spelled(data: Mapping[str, Any]) -> dict[str, Any]:
    return {str(key).lower().replace("_", "-"): value for key, value in data.items()}


def _convert(table: dict[str, Any], kind: type[_Table], place: str) -> _Table:
    known = [field.encode_name for field in msgspec.structs.fields(kind)]
    for name in table:
        if name not in known:
            raise InputError(f"{place}: {name} is not a setting. {suggest(name, known)}")
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        cause, _, name = str(error).replace("`", "").partition(" - at $.")
        raise InputError(f"{place}: {name} has the wrong type. {cause}.") from None
