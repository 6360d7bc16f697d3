"""Saved scenarios: the JSON files that `explore` writes and `replay` reads."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from resume_conformance.reports.errors import InputError
from resume_conformance.reports.files import (
    check_replaceable,
    load_json,
    nested_too_deeply,
    write_atomically,
)
from resume_conformance.scenarios.faults import KINDS, Aftermath, Judged
from resume_conformance.scenarios.rules import fair_judges, first_flaw
from resume_conformance.scenarios.scenario import Scenario

FORMAT = 3
MAX_BYTES = 256 << 10


class _Strict(Struct, forbid_unknown_fields=True):
    pass


class _Step(_Strict, tag="step"):
    name: str
    calls: bool = False
    asks: tuple[str, ...] = ()
    at_once: bool = False
    stamped: bool = False
    breakpoint: bool = False


class _Nested(_Strict, tag="nested"):
    name: str
    blocks: "list[_Block]"


class _Parallel(_Strict, tag="parallel"):
    branches: "list[list[_Block]]"
    at_run_time: bool = False


class _Switch(_Strict, tag="switch"):
    question: str
    yes: "list[_Block]"
    no: "list[_Block]"


class _Loop(_Strict, tag="loop"):
    rounds: int
    body: "list[_Block]"


_Block = _Step | _Nested | _Parallel | _Switch | _Loop


class _Workflow(_Strict):
    blocks: list[_Block]
    value: str = ""


class _Fault(_Strict):
    kind: Literal[tuple(KINDS)]  # type: ignore[valid-type]
    at: str = ""
    round: int = 0
    count: int = 0
    then: Aftermath = ""
    jitter_ms: int = 0


class _File(_Strict):
    format: int
    workflow: _Workflow
    id: str = "saved/scenario"
    summary: str = ""
    faults: tuple[_Fault, ...] = ()
    judges: tuple[Judged, ...] = ()
    declines: tuple[str, ...] = ()
    answers_reversed: bool = False


def save_scenario(scenario: Scenario, path: Path) -> None:
    text = json.dumps({"format": FORMAT, **scenario.to_data()}, indent=2)
    check_replaceable(path, re.compile(rb'\{\s*"format": \d+,\s*"(id|workflow)":'))
    write_atomically(path, f"{text}\n".encode())


def load_scenario(path: Path) -> Scenario:
    raw = load_json(path, dict[str, Any], limit_bytes=MAX_BYTES, newest_format=FORMAT)
    try:
        stored = msgspec.convert(_folded(raw), _File)
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not a saved scenario: {error}.") from None
    except RecursionError:
        raise nested_too_deeply(path) from None
    scenario = Scenario.from_data(msgspec.to_builtins(stored))
    if flaw := first_flaw(scenario):
        raise InputError(f"{path} cannot be run: {flaw}.")
    fair = fair_judges(scenario.workflow, scenario.faults)
    return replace(scenario, id=scenario.id or "saved/scenario", judges=scenario.judges or fair)


def _folded(value: Any, key: str = "") -> Any:
    """Letter case means nothing, except in the two fields that are free text."""
    if isinstance(value, dict):
        return {name.lower(): _folded(inner, name.lower()) for name, inner in value.items()}
    if isinstance(value, list):
        return [_folded(inner, key) for inner in value]
    if isinstance(value, str) and key not in ("id", "summary"):
        return value.upper() if key == "judges" else value.lower()
    return value
