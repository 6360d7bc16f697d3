"""What the user's config says is right. Results store it, so a history can be judged again."""

import re
from fnmatch import fnmatchcase

from msgspec import Struct


class Rule(Struct, frozen=True, omit_defaults=True):
    """The checks of one route."""

    name: str = ""
    times: int | None = None
    needs_approval: bool = False
    ignores_keys: bool = False
    may_repeat: bool = False
    may_be_lost: bool = False
    any_order: bool = False
    undoes: str = ""
    varies: tuple[str, ...] = ()

    def lets_vary(self, field: str) -> bool:
        """`meta` covers `meta.note` and `meta[note]`, and `*` stands for anything."""
        name, *patterns = (t.replace("[", ".").replace("]", "") for t in (field, *self.varies))
        return any(fnmatchcase(name, p) or fnmatchcase(name, f"{p}.*") for p in patterns)


class Rules(Struct, frozen=True, omit_defaults=True):
    """`verified` says that the user has a check of their own."""

    routes: tuple[Rule, ...] = ()
    verified: bool = False


def covers(path: str, call: str) -> bool:
    """Whether a route's path, such as `POST /orders/*`, covers the call with this name."""
    method, _, pattern = path.strip().rpartition(" ")
    shape = "[^/ ]+".join(map(re.escape, re.split(r"\*|\{\w*\}", pattern.rstrip("/"))))
    before = re.escape(method.strip().upper()) or r"\w+"
    return call in (path, path.upper()) or bool(
        re.fullmatch(rf"{before} [^/ ]*{shape}/?( .*)?", call)
    )
