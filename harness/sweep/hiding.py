"""Keeps a program's secrets out of what a sweep shows.

No header, query or body is ever recorded, apart from the idempotency key. That leaves paths,
command lines and printed output, and the requests tell what to look for in those.
"""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import quote, quote_plus

from resume_conformance.harness.mock.content import QUERY, digest
from resume_conformance.harness.recording.redact import HIDDEN, Redactor

_SECRET = r"key|token|secret|passw|credential|auth|cookie|session|signature"
_SECRET_NAME = re.compile(rf"{_SECRET}|^\?(sig|code)$", re.IGNORECASE)
_CREDENTIAL_HEADER = re.compile("authorization|cookie|api[-_]?key", re.IGNORECASE)
_NAME = rf"(?<![\w-])(?![\w-]{{0,40}}idempoten)[\w-]{{0,40}}(?:{_SECRET})"
_VALUE = r"""(?:"[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)"""
_WHERE_SECRETS_STAND = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""((?:authorization|cookie)["']?[:=] ?["']?)([^"'\n]+)""",
        r"""([?&][\w.\[\]%-]{1,60}=)([^\s"'&$]{8,})""",
        rf"""({_NAME}(?:[_-][\w-]{{0,40}}|ord|s)?["']?(?:=|: ?))({_VALUE})""",
        rf"((?<!\S)(?=--){_NAME}[\w-]{{0,40}} +)(?!-)({_VALUE})",
        r"((?<!\S)(?:-u|--user) +)([^\s:]*:\S*)",
        r"\b([sr]k_(?:live|test)_|sk-)([\w-]{8,})",
    )
]
_LONGEST_KEY = 100
_LONGEST_SECRET = 8192


class Hider(Redactor):
    def learn_from(
        self, named: Iterable[tuple[str, str]], key_header: str, public: Iterable[str]
    ) -> None:
        """Learn from headers and fields. Those in `public`, like the run's id, are no secret."""
        values = {
            value
            for name, value in named
            if _is_secret(name, value, key_header) and len(value) <= _LONGEST_SECRET
        }
        self.learn({form for value in values - set(public) for form in _forms(value)})

    def command(self, line: str) -> str:
        """A command line, whose secrets may turn up in its output too."""
        found = (match[2] for pattern in _WHERE_SECRETS_STAND for match in pattern.finditer(line))
        self.learn(value.strip("\"'") for value in found if "$" not in value)
        return self.output(line)

    def output(self, text: str) -> str:
        for pattern in _WHERE_SECRETS_STAND:
            text = pattern.sub(_hide_value, text)
        return self(text)

    def key(self, key: str) -> str:
        """Two keys that differ still do, once they are hidden or cut short."""
        shown = self(key)[:_LONGEST_KEY]
        return key if shown == key else f"{shown}#{digest(key)[:6]}"


def _is_secret(name: str, value: str, key_header: str) -> bool:
    if _CREDENTIAL_HEADER.search(name):
        return True
    if name.lower() == key_header.lower() or "idempoten" in name.lower():
        return False
    return bool(_SECRET_NAME.search(name)) or (name.startswith(QUERY) and len(value) >= 20)


def _hide_value(match: re.Match[str]) -> str:
    names_a_variable = re.fullmatch(r"""["']?\$\{?[A-Z_]+\}?["']?""", match[2])
    return match[0] if names_a_variable else match[1] + HIDDEN


def _forms(value: str) -> Iterator[str]:
    """The value, as it stands in an address, and its parts: a token, a cookie, a password."""
    yield from (value, quote(value, safe=""), quote_plus(value))
    scheme, _, token = value.partition(" ")
    yield token
    yield from (cookie.partition("=")[2] for cookie in value.split(";"))
    if scheme.lower() == "basic":
        with suppress(ValueError):
            yield from base64.b64decode(token).decode().split(":", 1)
