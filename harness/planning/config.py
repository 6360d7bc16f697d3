"""A run's options: from pyproject.toml, overridden by the command line, and checked."""

import math
import os
from collections.abc import Mapping
from datetime import date
from pathlib import Path
from typing import Any

import msgspec

from resume_conformance.harness.planning.options import OPTIONS
from resume_conformance.harness.trials.settings import DEADLINE
from resume_conformance.reports.errors import InputError, suggest
from resume_conformance.reports.files import load_toml

SECTION = "resume-conformance"
MAX_CONFIG_BYTES = 1 << 20
_ISOLATIONS = ("fork", "spawn")
_GATES = ("strict", "baseline", "against")
_PATHS = ("out", "baseline", "keep")


class Config(msgspec.Struct, frozen=True, rename="kebab"):
    target: tuple[str, ...] = ()
    scenario: tuple[str, ...] = ()
    out: str = "resume-report"
    isolation: str = "fork"
    repeat: int = 1
    thorough: bool = False
    deadline: float = DEADLINE
    keep: str = ""
    strict: bool = False
    baseline: str = ""
    update_baseline: bool = False
    against: str = ""
    langgraph_saver: str = ""
    with_: tuple[str, ...] = msgspec.field(default=(), name="with")
    exclude_newer: str = ""
    python: str = ""
    upgrade_from: tuple[str, ...] = ()
    # Only the command reads this. In pytest it is xdist's -n.
    workers: int = 0


_TYPES = {field.encode_name: field.type for field in msgspec.structs.fields(Config)}


def resolve_config(given: Mapping[str, Any], folder: Path) -> Config:
    """`given` has the command line's options by their names in OPTIONS; unset ones are falsy."""
    flags = {name: _checked(name, v, f"--{name}") for name, v in given.items() if v or v == ""}
    stored = _stored(folder)
    if flags.keys() & _GATES:
        stored = {k: v for k, v in stored.items() if k not in (*_GATES, "update-baseline")}
    if "langgraph-saver" in flags:
        stored.pop("target", None)
    config = msgspec.convert(stored | flags, Config)
    if len(gates := [gate for gate in _GATES if getattr(config, gate)]) > 1:
        raise InputError(f"--{gates[0]} and --{gates[1]} are two gates. Choose one.")
    if config.update_baseline and not config.baseline:
        raise InputError("--update-baseline needs the file to write. Add --baseline FILE.")
    if config.with_ and config.python:
        raise InputError("--with builds an environment, and --python names one. Choose one.")
    if config.exclude_newer and not config.with_:
        raise InputError("--exclude-newer applies to what --with installs. Add --with REQUIREMENT.")
    return config


def _stored(folder: Path) -> dict[str, Any]:
    candidates = (parent / "pyproject.toml" for parent in (folder, *folder.parents))
    path = next((path for path in candidates if path.is_file()), None)
    if path is None:
        return {}
    tools = load_toml(path, MAX_CONFIG_BYTES).get("tool")
    tables = [t for k, t in tools.items() if _spelled(k) == SECTION] if type(tools) is dict else []
    stored = {}
    for table in tables:
        if not isinstance(table, dict):
            raise InputError(f"{path}: tool.{SECTION} must be a table, as in [tool.{SECTION}].")
        for key, value in table.items():
            name, place = _spelled(key), f"{path}: [tool.{SECTION}] {key}"
            if name not in _TYPES:
                raise InputError(f"{place} is not an option. {suggest(name, _TYPES)}")
            stored[name] = _checked(name, value, place)
            if name in _PATHS or (name == "python" and "/" in stored[name]):
                stored[name] = str(path.parent / os.path.expanduser(stored[name]))  # noqa: PTH111
    return stored


def _spelled(key: str) -> str:
    return key.lower().replace("_", "-")


def _checked(name: str, value: Any, place: str) -> Any:
    if isinstance(value, str) and OPTIONS.get(name, {}).get("action") == "append":
        value = [value]
    try:
        checked = msgspec.convert(value, _TYPES[name], strict=False)
    except msgspec.ValidationError:
        wanted = {int: "a whole number", float: "a number", bool: "true or false", str: "a text"}
        kind = wanted.get(_TYPES[name], "a text or a list of texts")
        raise InputError(f"{place} must be {kind}, not {value!r}.") from None
    if name == "isolation" and (checked := checked.lower()) not in _ISOLATIONS:
        raise InputError(f"{place} must be fork or spawn. {suggest(checked, _ISOLATIONS)}")
    if name == "exclude-newer":
        try:
            checked = date.fromisoformat(checked).isoformat()
        except ValueError:
            raise InputError(f"{place} must be a day, such as 2026-03-01, not {value!r}.") from None
    if name in ("repeat", "deadline") and not 0 < checked < math.inf:
        raise InputError(f"{place} must be more than 0, not {value}.")
    if checked == "" or (isinstance(checked, str) and "\0" in checked):
        raise InputError(f"{place} has no usable value. Give one, or leave the option out.")
    return checked
