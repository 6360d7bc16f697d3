"""Keeps credentials out of text that may reach a report."""

import base64
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from hashlib import blake2b
from urllib.parse import quote, quote_plus

HIDDEN = "[hidden]"
_SECRET_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSW|CREDENTIAL|DSN", re.IGNORECASE)
_IN_TEXT = re.compile(
    r"(?<=://)[^/\s@]*:[^/\s]*(?=@)|(?:(?<=password=)|(?<=bearer )|(?<=api_key=))[^\s&,;]+",
    re.IGNORECASE,
)
# Shorter values, such as "true", would match ordinary words.
_SHORTEST_SECRET = 8


class Redactor:
    """Hides passwords in addresses, and the values of variables that are named like secrets."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        variables = {**os.environ, **(env or {})}
        self._secrets: list[str] = []
        self._digest_key = os.urandom(32)
        self.learn(v for name, v in variables.items() if _SECRET_NAME.search(name))

    def learn(self, secrets: Iterable[str]) -> None:
        known = {*self._secrets, *(v for v in secrets if len(v) >= _SHORTEST_SECRET)}
        self._secrets = sorted(known, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _IN_TEXT.sub(HIDDEN, text)


_SECRET = r"key|token|secret|passw|credential|auth|cookie|session|signature"
_SECRET_FIELD = re.compile(rf"{_SECRET}|^\?(sig|code)$", re.IGNORECASE)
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
    """A sweep records no header, query or body, apart from the idempotency key. That leaves paths,
    command lines and printed output, and the requests tell what to look for in those."""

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

    def digest(self, value: str) -> str:
        """Equal for equal values within one sweep, and of no use to a reader who guesses."""
        data = value.encode(errors="backslashreplace")
        return blake2b(data, key=self._digest_key, digest_size=6).hexdigest()

    def key(self, key: str) -> str:
        """Two keys that differ still do, once they are hidden or cut short."""
        shown = self(key)[:_LONGEST_KEY]
        return key if shown == key else f"{shown}#{self.digest(key)[:6]}"


def _is_secret(name: str, value: str, key_header: str) -> bool:
    if _CREDENTIAL_HEADER.search(name):
        return True
    if name.lower() == key_header.lower() or "idempoten" in name.lower():
        return False
    return bool(_SECRET_FIELD.search(name)) or (name.startswith("?") and len(value) >= 20)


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
