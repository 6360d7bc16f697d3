"""Keeps credentials out of text that may reach a report."""

import os
import re
from collections.abc import Iterable, Mapping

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
        self.learn(v for name, v in variables.items() if _SECRET_NAME.search(name))

    def learn(self, secrets: Iterable[str]) -> None:
        known = {*self._secrets, *(v for v in secrets if len(v) >= _SHORTEST_SECRET)}
        self._secrets = sorted(known, key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _IN_TEXT.sub(HIDDEN, text)
