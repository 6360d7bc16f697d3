"""How the mock service treats each route."""

import re
from typing import Any, Literal

import msgspec

MAIL = "SMTP"
READS = ("GET", "HEAD", "OPTIONS")
_WILDCARD = re.compile(r"\*|\{\w*\}")


class Table(msgspec.Struct, frozen=True, rename="kebab", kw_only=True):
    pass


class _Keyed(Table, frozen=True):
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
    effect: bool | None = None
    ignores_keys: bool = False
    repeatable: bool | Literal["after-crash"] = False
    may_be_lost: Literal["after-crash"] | None = None
    idempotent: bool | None = None
    times: int | None = None
    needs_approval: bool = False
    undoes: str = ""
    varies: tuple[str, ...] | str = ()
    any_order: bool = False
    saved_time: bool = False

    @property
    def name(self) -> str:
        return self.path.strip() + (f" with {self.contains!r}" if self.contains else "")

    @property
    def pattern(self) -> str:
        return self.path.split()[-1] if "/" in self.path else ""

    @property
    def method(self) -> str:
        """Empty if it is for any method of HTTP."""
        return "" if self.path.strip().startswith("/") else self.path.split()[0].upper()

    def wildcards(self, method: str, path: str) -> tuple[str, ...] | None:
        """What each wildcard stands for, or None if this is not the route."""
        if not self.pattern:
            return () if method == self.method else None
        shape = "([^/]+)".join(map(re.escape, _WILDCARD.split(self.pattern.rstrip("/"))))
        match = method != MAIL and re.fullmatch(shape, path.rstrip("/"))
        return match.groups() if match and self.method in ("", method) else None


class ToolCall(Table, frozen=True):
    name: str
    arguments: dict[str, Any] = {}


class ModelTurn(Table, frozen=True):
    say: str = ""
    tools: tuple[ToolCall, ...] = ()
    contains: str = ""


class Model(Table, frozen=True):
    turn: tuple[ModelTurn, ...] = ()


class ServiceConfig(_Keyed, frozen=True):
    route: tuple[Route, ...] = ()
    model: Model = Model()
    key_scope: Literal["route", "service"] = "route"
    max_key_length: int | None = None

    @property
    def like_stripe(self) -> bool:
        return self.key_scope == "service"

    def route_for(self, method: str, path: str, body: str) -> tuple[int, Route]:
        """The first that matches, with the place of its key filled in. Its number counts from 1,
        and is 0 if none matches."""
        fitting = (
            (number, route)
            for number, route in enumerate(self.route, 1)
            if route.wildcards(method, path) is not None and route.contains in body
        )
        number, route = next(fitting, (0, Route()))
        if route.key_header or route.key_field:
            return number, route
        header = self.key_header or ("" if self.key_field else "Idempotency-Key")
        return number, msgspec.structs.replace(route, key_header=header, key_field=self.key_field)
