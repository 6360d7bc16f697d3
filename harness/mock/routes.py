"""How the mock service treats each route."""

import re
from fnmatch import fnmatchcase
from typing import Any, Literal

import msgspec

MAIL = "SMTP"
READS = ("GET", "HEAD", "OPTIONS")
_WILDCARD = re.compile(r"\*\*?|\{\w*\}")


class Table(msgspec.Struct, frozen=True, rename="kebab", kw_only=True):
    pass


class _Keyed(Table, frozen=True):
    key_header: str = ""
    key_field: str = ""


class Route(_Keyed, frozen=True):
    """`path` may begin with a method. The route is only for its `host`, for bodies that hold
    `contains`, and for calls of its MCP `tool`, whose `arguments` have these JSON types."""

    path: str = ""
    host: str = ""
    tool: str = ""
    arguments: dict[str, str] = {}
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
        place = f"MCP {self.tool}" if self.tool else self.path.strip()
        return (
            place
            + (f" at {self.host}" if self.host else "")
            + (f" with {self.contains!r}" if self.contains else "")
        )

    @property
    def pattern(self) -> str:
        return self.path.split()[-1] if "/" in self.path else ""

    @property
    def method(self) -> str:
        """Empty if it is for any method of HTTP."""
        return "" if self.path.strip()[:1] in "/" else self.path.split()[0].upper()

    def wildcards(self, method: str, path: str) -> tuple[str, ...] | None:
        """What each wildcard stands for, or None if this is not the route."""
        if not self.pattern:
            return () if method == self.method or (self.tool and method == "POST") else None
        escaped = _WILDCARD.sub(lambda w: "\0" if w[0] == "**" else "\1", self.pattern.rstrip("/"))
        shape = re.escape(escaped).replace("\0", "(.*)").replace("\1", "([^/]+)")
        match = method != MAIL and (
            re.fullmatch(shape, path.rstrip("/")) or re.fullmatch(shape, path)
        )
        return match.groups() if match and self.method in ("", method) else None


class Process(Table, frozen=True):
    """One that runs beside the program, and that a route may name as its `upstream`."""

    name: str
    command: str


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
    process: tuple[Process, ...] = ()
    key_scope: Literal["route", "service"] = "route"
    max_key_length: int | None = None

    def route_for(
        self, method: str, host: str, path: str, body: str, tool: str = ""
    ) -> tuple[int, Route]:
        """The first that matches. Its number counts from 1, and is 0 if none matches."""
        fitting = (
            (number, route)
            for number, route in enumerate(self.route, 1)
            if route.wildcards(method, path) is not None
            and fnmatchcase(host, route.host.lower() or "*")
            and route.tool in ("", tool)
            and route.contains in body
        )
        return next(fitting, (0, Route()))
