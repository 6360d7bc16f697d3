"""The classes of the samples that need only the standard library."""

from dataclasses import dataclass, field
from enum import Enum


class Priority(Enum):
    LOW = 1
    HIGH = 2


@dataclass
class Item:
    name: str
    count: int


@dataclass
class Invoice:
    """`gross` is a field that the constructor does not take."""

    net: int
    gross: int = field(init=False)

    def __post_init__(self) -> None:
        self.gross = self.net * 12 // 10
