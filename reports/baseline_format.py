"""The baseline's types, and its file: sorted JSON with one line to a trial.

People edit this file, so it is read member by member, and a mistake is named by target and
scenario. msgspec would take the last of two equal keys, and leave keys out of its messages.
"""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, TypeVar

from msgspec import Struct

from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.results import CATALOG, PROPERTIES, Property, Verdict
from resume_conformance.reports.text import printable

T = TypeVar("T")

FORMAT = 3
_VERDICTS: tuple[Verdict, ...] = ("pass", "fail", "unknown", "unsupported")


class Entry(Struct, frozen=True):
    """One trial. `reason` is the user's own, and `findings` has each failing property's codes.

    An `intermittent` property may pass or fail. True stands for all of them.
    """

    verdicts: dict[Property, Verdict] = {}
    intermittent: bool | tuple[Property, ...] = False
    reason: str = ""
    findings: dict[Property, tuple[str, ...]] = {}

    def varies_in(self, name: Property) -> bool:
        return self.intermittent is True or name in (self.intermittent or ())


class TargetBaseline(Struct, frozen=True):
    versions: dict[str, str] = {}
    trials: dict[str, Entry] = {}


class Baseline(Struct, frozen=True):
    """Built-in targets and scenarios that came after `catalog` need no entry."""

    targets: dict[str, TargetBaseline] = {}
    catalog: int = CATALOG


def encode_baseline(baseline: Baseline) -> bytes:
    targets = (
        (name, _block(_target_members(target), 2))
        for name, target in sorted(baseline.targets.items())
    )
    head = [("format", str(FORMAT)), ("catalog", str(baseline.catalog))]
    text = _block([*head, ("targets", _block(targets, 1))], 0) + "\n"
    # For a lone surrogate, this escape is JSON's own.
    return text.encode(errors="backslashreplace")


def _target_members(target: TargetBaseline) -> list[tuple[str, str]]:
    trials = ((name, _line(_entry_members(entry))) for name, entry in sorted(target.trials.items()))
    return [("versions", _line(target.versions)), ("trials", _block(trials, 3))]


def _entry_members(entry: Entry) -> dict[str, object]:
    members: dict[str, object] = {
        name: entry.verdicts[name] for name in PROPERTIES if name in entry.verdicts
    }
    if entry.findings:
        members["findings"] = {p: entry.findings[p] for p in PROPERTIES if p in entry.findings}
    if entry.intermittent:
        members["intermittent"] = entry.intermittent
    if entry.reason:
        members["reason"] = entry.reason
    return members


def _line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _block(members: Iterable[tuple[str, str]], depth: int) -> str:
    indent = "  " * depth
    lines = ",\n".join(f"{indent}  {_line(key)}: {value}" for key, value in members)
    return f"{{\n{lines}\n{indent}}}" if lines else "{}"


class _Mistake(Exception):
    def __init__(self, place: str, cause: str) -> None:
        super().__init__(printable(f"at {place}: {cause}".strip()))


def parse_baseline(path: Path, text: str) -> Baseline:
    """`text` is known to be well-formed JSON."""
    # Objects come as tuples of pairs, in which a repeated key still shows.
    document = json.loads(text, object_pairs_hook=tuple, parse_int=float)
    try:
        if "trials" in _members(document, "$"):
            raise _Mistake(
                "$.trials", "these are results. Write a baseline with --update-baseline."
            )
        top = _fields(document, "$", known=("format", "catalog", "targets"))
        for required in ("format", "targets"):
            if required not in top:
                raise _Mistake("$", f'the key "{required}" is missing.')
        if top["format"] not in range(1, FORMAT + 1):
            raise _Mistake("$.format", f"this version reads formats 1 to {FORMAT}.")
        # The first two catalogs came with the first two formats.
        catalog = top.get("catalog", float(min(top["format"], 2)))
        if not (isinstance(catalog, float) and catalog.is_integer() and 1 <= catalog < 1e6):
            raise _Mistake("$.catalog", f"expected a whole number, such as {CATALOG}.")
        return Baseline(
            {
                name: _target(target, f"$.targets[{_line(name)}]")
                for name, target in _members(top["targets"], "$.targets").items()
            },
            int(catalog),
        )
    except _Mistake as mistake:
        raise InputError(f"{path}, {mistake}") from None


def _target(value: object, place: str) -> TargetBaseline:
    fields = _fields(value, place, known=("versions", "trials"))
    versions = _members(fields.get("versions", ()), f"{place}.versions")
    for package, version in versions.items():
        _expect(version, str, f"{place}.versions[{_line(package)}]", "a version in quotes")
    trials = _members(fields.get("trials", ()), f"{place}.trials")
    return TargetBaseline(
        versions,
        {name: _entry(entry, f"{place}.trials[{_line(name)}]") for name, entry in trials.items()},
    )


def _entry(value: object, place: str) -> Entry:
    fields = _fields(value, place, known=(*PROPERTIES, "findings", "intermittent", "reason"))
    findings = _fields(fields.get("findings", ()), f"{place}.findings", known=PROPERTIES)
    return Entry(
        {name: _verdict(fields[name], f"{place}.{name}") for name in PROPERTIES if name in fields},
        _intermittent(fields.get("intermittent", False), f"{place}.intermittent"),
        _expect(fields.get("reason", ""), str, f"{place}.reason", "text in quotes"),
        {p: _texts(findings[p], f"{place}.findings.{p}") for p in PROPERTIES if p in findings},
    )


def _intermittent(value: object, place: str) -> bool | tuple[Property, ...]:
    if not isinstance(value, list):
        return _expect(value, bool, place, 'true or false, or a list of properties such as ["CO"]')
    names = {text.upper() for text in _texts(value, place)}
    for unknown in sorted(names.difference(PROPERTIES)):
        raise _Mistake(place, f"{_line(unknown[:80])} is none of {', '.join(PROPERTIES)}.")
    return tuple(name for name in PROPERTIES if name in names) or False


def _texts(value: object, place: str) -> tuple[str, ...]:
    wanted = "a list of texts in quotes"
    items = _expect(value, list, place, wanted)
    return tuple(_expect(item, str, place, wanted).strip().lower() for item in items)


def _verdict(value: object, place: str) -> Verdict:
    word = _expect(value, str, place, "a verdict in quotes").strip().lower()
    for verdict in _VERDICTS:
        if verdict == word:
            return verdict
    raise _Mistake(place, f"expected one of {', '.join(_VERDICTS)}, got {_line(word[:80])}.")


def _fields(value: object, place: str, known: Collection[str]) -> dict[str, Any]:
    spellings = {key.lower(): key for key in known}
    fields = {}
    for key, member in _members(value, place).items():
        if key.lower() not in spellings:
            hint = suggest(key[:80], spellings)
            raise _Mistake(place, f"unknown key {_line(key[:80])}. {hint}")
        fields[spellings[key.lower()]] = member
    return fields


def _members(value: object, place: str) -> dict[str, Any]:
    pairs: tuple[tuple[str, Any], ...] = _expect(value, tuple, place, "an object")
    seen = set()
    for key, _ in pairs:
        if key.casefold() in seen:
            raise _Mistake(place, f"the key {_line(key)} stands twice. Keep one.")
        seen.add(key.casefold())
    return dict(pairs)


def _expect(value: object, kind: type[T], place: str, wanted: str) -> T:
    if not isinstance(value, kind):
        raise _Mistake(place, f"expected {wanted}.")
    return value
