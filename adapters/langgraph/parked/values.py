"""Compares what was saved with what the new code gets. LangGraph's serializer raises nothing when
it cannot rebuild an object: it hands over plain data, None, or a model that was not validated."""

import dataclasses
import sys
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

from langgraph.checkpoint.serde.base import SerializerProtocol

from resume_conformance import Obstacle
from resume_conformance.adapters.langgraph.parked.saved import Saved
from resume_conformance.adapters.langgraph.parked.wording import faults, kind_of, named

_PLAIN = (dict, list, str, int, float, bool, bytes, type(None))
_ABSENT = object()


def changes(saved: Any, loaded: Any, serde: SerializerProtocol) -> Iterator[Obstacle]:
    if isinstance(saved, Saved):
        yield from _object_changes(saved, loaded, serde)
    elif isinstance(saved, dict):
        for key, member in saved.items():
            if isinstance(loaded, Mapping):
                found = loaded.get(key, _ABSENT)
            else:
                found = getattr(loaded, str(key), _ABSENT)
            if found is not _ABSENT:
                yield from changes(member, found, serde)
    elif isinstance(saved, list) and isinstance(loaded, set | frozenset):
        if all(isinstance(member, Saved) for member in saved):
            for member in (member for member in loaded if type(member) in _PLAIN):
                yield from changes(saved[0], member, serde)
    elif isinstance(saved, list) and isinstance(loaded, list | tuple):
        for member, found in zip(saved, loaded, strict=False):
            yield from changes(member, found, serde)


def _object_changes(saved: Saved, loaded: Any, serde: SerializerProtocol) -> Iterator[Obstacle]:
    if not saved.name:
        yield from changes(saved.content, loaded, serde)
        return
    what = f"A saved {named(f'{saved.module}.{saved.name}')}"
    if type(loaded) in _PLAIN:
        form = "None" if loaded is None else f"a plain {type(loaded).__name__}"
        text = f"{what} comes back as {form}."
        if saved.module == "__main__":
            yield Obstacle("unknown", f"{what} loads only in the script that defines it.")
        elif _never_loads(saved.module, saved.name):
            yield Obstacle("unknown", f"{text} It may always have: its class cannot be imported.")
        else:
            yield Obstacle("value-changed", text)
    elif (saved.module, saved.name) == ("langgraph.types", "Send"):
        yield from changes(saved.content[1], loaded.arg, serde)
    else:
        if saved.packed:
            yield from _unvalidated(
                what, type(loaded), serde.loads_typed(("msgpack", saved.packed))
            )
        if isinstance(saved.content, dict):
            yield from _renamed_fields(what, saved.content, loaded)
        yield from changes(saved.content, loaded, serde)


def _unvalidated(what: str, model: Any, packed: list[Any]) -> Iterator[Obstacle]:
    try:
        try:
            model(**packed[2])
        except Exception:
            if not hasattr(model, "model_validate"):
                raise
            # Fields are saved by name, and a model with aliases gets them all the same.
            model.model_validate(packed[2], by_name=True)
    except Exception as error:
        text = f"{what} fails its class ({kind_of(error)}), and comes back without validation."
        misshapen = any(k.endswith(("missing", "_type", "_parsing")) for _, k in faults(error))
        # A value that only breaks a constraint is still what was saved, and may do.
        yield Obstacle("value-changed" if misshapen else "unknown", text)


def _renamed_fields(what: str, fields: dict[str, Any], loaded: Any) -> Iterator[Obstacle]:
    if dataclasses.is_dataclass(loaded):
        declared = {field.name for field in dataclasses.fields(loaded)}
    else:
        declared = set(getattr(type(loaded), "model_fields", ()))
    dropped = [name for name in fields if not hasattr(loaded, str(name))]
    if dropped and any(hasattr(loaded, name) for name in declared - set(fields)):
        yield Obstacle(
            "unknown",
            f"{what} loses {', '.join(map(named, dropped))}, and gets the default of a new field. "
            "If that is a rename, the value is lost.",
        )


@cache
def _never_loads(module: str, name: str) -> bool:
    """The new code has the class, but inside a function or another class."""
    if hasattr(sys.modules.get(module), name):
        return False
    classes, seen = [object], set()
    while classes:
        if id(kind := classes.pop()) not in seen:
            seen.add(id(kind))
            if (vars(kind).get("__module__"), kind.__name__) == (module, name):
                return True
            classes += type.__subclasses__(kind)
    return False
