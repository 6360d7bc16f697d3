"""Names and errors as they may be reported: with nothing of a thread's state."""

import re


def named(name: object) -> str:
    """A saved name may come from a model or from data, so it must at least look like code."""
    return f"`{name}`" if re.fullmatch(r"[\w.\[\] /-]{1,120}", str(name)) else "(name withheld)"


def faults(error: Exception) -> list[tuple[str, str]]:
    """The field and the kind of each of Pydantic's errors. Deeper places may be a dict's keys."""
    if type(error).__name__ != "ValidationError" or not hasattr(error, "errors"):
        return []
    found = ((named(e["loc"][0]) if e["loc"] else "the whole", e["type"]) for e in error.errors())
    return sorted(set(found))


def kind_of(error: Exception) -> str:
    return ", ".join(f"{field}: {kind}" for field, kind in faults(error)) or type(error).__name__
