"""Ordinary values that a store must hand back equal, or refuse when they are saved."""

from collections.abc import Callable
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from functools import cache
from typing import Any, NamedTuple
from uuid import UUID

from resume_conformance.scenarios.graph.value_classes import Invoice, Item, Priority


class Sample(NamedTuple):
    type: Any
    value: Any


def _nested_model() -> Sample:
    # Imported late: it loads Pydantic, which most trials do not need.
    from resume_conformance.scenarios.graph.value_models import Address, Parcel

    return Sample(Parcel, Parcel(weight=3, address=Address(city="Oslo")))


_INDIA = timezone(timedelta(hours=5, minutes=30))
_SAMPLES: dict[str, Callable[[], Sample]] = {
    "datetime": lambda: Sample(datetime, datetime(2026, 3, 29, 1, 30, 15, 250_001, _INDIA)),
    "uuid": lambda: Sample(UUID, UUID("6f1c1d0e-5b7a-4c52-9f0d-2a9e8b3c4d5e")),
    "decimal": lambda: Sample(Decimal, Decimal("12345678901234567890.10")),
    "set": lambda: Sample(set[str], {"red", "green"}),
    "tuple": lambda: Sample(tuple[int, str], (7, "seven")),
    "bytes": lambda: Sample(bytes, b"\x89PNG\x00\xff"),
    "non-ascii": lambda: Sample(str, "Zoë paid 5 € 注文 مرحبا 🧾"),
    "nested-model": _nested_model,
    "dataclass": lambda: Sample(Item, Item("lamp", 2)),
    "derived-field": lambda: Sample(Invoice, Invoice(500)),
    "enum": lambda: Sample(Priority, Priority.HIGH),
    "nested-containers": lambda: Sample(dict[int, list[set[str]]], {7: [{"red", "green"}, set()]}),
    "large-text": lambda: Sample(str, "0123456789abcde\n" * 65_536),
}
VALUE_KINDS = tuple(_SAMPLES)


@cache
def sample(kind: str) -> Sample:
    return _SAMPLES[kind]()
