"""Keeps credentials out of text that may reach a report or the terminal."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b

from resume_conformance.harness.recording import secret_forms

HIDDEN = "[hidden]"
_IN_TEXT = re.compile(
    r"(?<=://)[^/\s@]*:[^/\s]*(?=@)|(?:(?<=password=)|(?<=bearer )|(?<=api_key=))(?!\$)[^\s&,;]+",
    re.IGNORECASE,
)
_VALUE = r"""(?P<value>"[^"\n]*"|'[^'\n]*'|[^\s"',;&]+)"""
_ALWAYS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"""(?:authorization|cookie)["']?[:=] ?["']?(?P<value>(?![^"'\n]*\$)[^"'\n]+)""",
        r"(?<!\S)(?:-u|--user) +(?P<value>[^\s:]*:[^\s$]+)",
        r"\b(?:[sr]k_(?:live|test)_|sk-|xox[abp]-|gh[po]_)(?P<value>[\w-]{8,})",
    )
]
_NAMED = [
    re.compile(pattern)
    for pattern in (
        rf"""(?<![\w-])(?P<name>[\w-]{{1,80}})["']?(?:=|: ?)(?={_VALUE})""",
        rf"(?<!\S)(?P<name>--[\w-]{{1,80}}) +(?!-)(?={_VALUE})",
        rf"""(?P<name>[?&][\w.\[\]%-]{{1,60}})=(?!\$)(?={_VALUE})""",
    )
]
# Any stretch of a secret that is this long is hidden too, since programs print prefixes.
_STRETCH, _MOST_STRETCHES = 10, 500_000
_INDEXED = 6
_LONGEST_KEY = 100
_LONGEST_SECRET = 16_384


class Redactor:
    """Calling it hides passwords in addresses, and every secret that it has learnt. It begins with
    the variables that are named like secrets."""

    def __init__(self, env: Mapping[str, str] | None = None) -> None:
        variables = {**os.environ, **(env or {})}
        self._variables = {
            v: n for n, v in variables.items() if secret_forms.is_secret_variable(n, v)
        }
        self._learnt: set[str] = set()
        # By their first characters, since a program may sign every request anew.
        self._spellings: dict[str, set[str]] = defaultdict(set)
        self._stretches: set[str] = set()
        self._shown: dict[str, str] = {}
        self._digest_key = os.urandom(32)
        self.learn(self._variables)
        self.learn(p for value in variables.values() for p in secret_forms.passwords_in(value))

    def learn(self, secrets: Iterable[str]) -> None:
        new = {secret for secret in secrets if len(secret) <= _LONGEST_SECRET} - self._learnt
        if not new:
            return
        self._learnt |= new
        for piece in {piece for secret in new for piece in secret_forms.pieces(secret)}:
            # An address as a whole also holds a host and common words.
            in_stretches = "://" not in piece and len(self._stretches) < _MOST_STRETCHES
            for form in secret_forms.spellings(piece):
                self._spellings[form[:_INDEXED]].add(form)
                starts = range(len(form) - _STRETCH + 1) if in_stretches else ()
                stretches = (form[at : at + _STRETCH] for at in starts)
                self._stretches.update(filter(secret_forms.looks_random, stretches))
        self._shown.clear()

    def learn_from(self, named: Iterable[tuple[str, str]], public: Iterable[str]) -> None:
        """Learn from headers and fields. Values in `public`, like the run's id, are no secret."""
        secrets = {value for name, value in named if secret_forms.is_secret(name, value)}
        self.learn(secrets - set(public))

    def __call__(self, text: str) -> str:
        if (shown := self._shown.get(text)) is None:
            shown = self._shown[text] = _IN_TEXT.sub(HIDDEN, _without(text, self._known_in(text)))
        return shown

    def _known_in(self, text: str) -> Iterator[tuple[int, int]]:
        for at in range(len(text) if self._learnt else 0):
            if text[at : at + _STRETCH] in self._stretches:
                yield at, at + _STRETCH
            for form in self._spellings.get(text[at : at + _INDEXED], ()):
                if text.startswith(form, at):
                    yield at, at + len(form)

    def output(self, text: str) -> str:
        """Also hides what stands where a secret would, as after `--token`."""
        return self(_without(text, _secret_spans(text)))

    def command(self, line: str) -> str:
        """A command line, whose secrets may turn up in its output too. One that a variable holds
        is replaced by that variable, so that the command still runs."""
        for value, name in self._variables.items():
            if len(value) >= secret_forms.SHORTEST:
                line = line.replace(value, f"${{{name}}}")
        self.learn(line[start:end].strip("\"'") for start, end in _secret_spans(line))
        return self.output(line)

    def digest(self, value: str) -> str:
        """Equal for equal values within one sweep, and of no use to a reader who guesses."""
        data = value.encode(errors="backslashreplace")
        return blake2b(data, key=self._digest_key, digest_size=6).hexdigest()

    def key(self, key: str) -> str:
        """Two idempotency keys that differ still do, once they are hidden or cut short."""
        shown = self(key)[:_LONGEST_KEY]
        return key if shown == key else f"{shown}#{self.digest(key)[:6]}"


def _secret_spans(text: str) -> list[tuple[int, int]]:
    spans = [match.span("value") for pattern in _ALWAYS for match in pattern.finditer(text)]
    for match in (match for pattern in _NAMED for match in pattern.finditer(text)):
        if secret_forms.is_secret(match["name"].replace("&", "?"), match["value"]):
            spans.append(match.span("value"))
    return sorted(spans)


def _without(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`spans` are in order, and may overlap."""
    parts, done = [], 0
    for start, end in spans:
        if start >= done:
            parts += [text[done:start], HIDDEN]
        done = max(done, end)
    return "".join([*parts, text[done:]])
