"""The classes of the nested-model sample: Pydantic's where it is installed, else dataclasses."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

if TYPE_CHECKING or find_spec("pydantic"):
    from pydantic import BaseModel
else:

    class BaseModel:
        def __init_subclass__(cls) -> None:
            dataclass(cls)


class Address(BaseModel):
    city: str


class Parcel(BaseModel):
    weight: int
    address: Address
