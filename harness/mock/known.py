"""The rules of real services, read from `known.toml`."""

from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from resume_conformance.harness.mock.routes import Route, Table

_STRIPES = {"takes_key": True, "max_key_length": 255, "echoes": True}


class Rule(Table, frozen=True, forbid_unknown_fields=True):
    """With `stripe`, it takes keys and echoes, by Stripe's rules. One that `echoes` answers with
    what it was sent as well. The other settings are a route's."""

    host: str
    path: str | list[str]
    source: str
    contains: str = ""
    takes_key: bool = False
    max_key_length: int | None = None
    stripe: bool = False
    echoes: bool = False
    effect: bool | None = None
    status: int = 200
    lists: str = ""
    response: dict[str, Any] | str | None = None


class _Known(Table, frozen=True, forbid_unknown_fields=True):
    telemetry: list[str]
    rule: list[Rule]


@cache
def _known() -> _Known:
    known = msgspec.toml.decode(Path(__file__).with_suffix(".toml").read_bytes(), type=_Known)
    known.rule[:] = (replace(rule, **_STRIPES) if rule.stripe else rule for rule in known.rule)
    return known


def is_telemetry(host: str) -> bool:
    return bool(host) and any(fnmatchcase(host, glob) for glob in _known().telemetry)


def rule_for(method: str, host: str, path: str, body: str = "") -> Rule | None:
    for rule in (rule for rule in _known().rule if fnmatchcase(host, rule.host)) if host else ():
        paths = [rule.path] if isinstance(rule.path, str) else rule.path
        if rule.contains in body.lower() and any(
            Route(path=each).wildcards(method, path) is not None for each in paths
        ):
            return rule
    return None


def with_rule(route: Route, rule: Rule, path: str) -> Route:
    """What the user's route leaves open is as the rule says."""
    answers = (
        route.response is not None or route.stream is not None or route.upstream or route.lists
    )
    settings: dict[str, Any] = {"effect": rule.effect} if route.effect is None else {}
    if not answers and route.status == 200:
        lists = (
            rule.lists and f"POST {path}" if "*" in rule.lists or "{" in rule.lists else rule.lists
        )
        settings |= {"status": rule.status, "response": rule.response, "lists": lists}
    return replace(route, **settings)
