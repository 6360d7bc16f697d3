"""Carries a function from pytest's process to a worker, which is no fork of it.

Pickle names a function by its module. That fails for a closure or a lambda, and for a test
module, which pytest may have loaded under a name that nothing else can import.
"""

import base64
import builtins
import io
import marshal
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from types import CellType, FunctionType, ModuleType
from typing import Any


class Packer(pickle.Pickler):
    """`modules` are those that a worker will need, and `folders` are where they are found."""

    def __init__(self) -> None:
        super().__init__(file := io.BytesIO())
        self._file = file
        self.modules: dict[str, None] = {}
        self.folders: dict[str, None] = {}

    def pack(self, function: Callable[..., object]) -> str:
        self._file.seek(0)
        self._file.truncate()
        self.clear_memo()
        self.dump(function)
        return base64.b64encode(self._file.getvalue()).decode()

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, ModuleType):
            return import_module, (self._importable(thing),)
        if not isinstance(thing, FunctionType | type) or _is_carrier(thing):
            return NotImplemented
        home = sys.modules.get(thing.__module__)
        with suppress(AttributeError):
            if home and reduce(getattr, thing.__qualname__.split("."), home) is thing:
                return _member, (self._importable(home), thing.__qualname__)
        if isinstance(thing, type) or not (home := sys.modules.get(thing.__globals__["__name__"])):
            return NotImplemented
        cells = [cell.cell_contents for cell in thing.__closure__ or ()]
        state = (cells, thing.__defaults__, thing.__kwdefaults__, thing.__dict__)
        shell = (self._importable(home), marshal.dumps(thing.__code__))
        return _function, shell, (*state, thing.__annotations__), None, None, _fill

    def _importable(self, module: ModuleType) -> str:
        name = module.__name__
        # Only a module that pytest has rewritten has this name in it.
        if "@py_builtins" in vars(module) and "site-packages" not in str(module.__file__):
            path = Path(str(module.__file__))
            folder, parts = path.parent, [] if path.stem == "__init__" else [path.stem]
            while (folder / "__init__.py").exists():
                folder, parts = folder.parent, [folder.name, *parts]
            name = ".".join(parts)
            self.folders[str(folder)] = None
        self.modules[name] = None
        return name


def unpack(packed: str) -> Callable[..., object]:
    function: Callable[..., object] = pickle.loads(base64.b64decode(packed))
    return function


def _is_carrier(thing: object) -> bool:
    return any(thing is carrier for carrier in (_member, _function, _fill, import_module))


def _member(module: str, name: str) -> Any:
    return reduce(getattr, name.split("."), import_module(module))


def _function(module: str, marshalled: bytes) -> FunctionType:
    code, names = marshal.loads(marshalled), vars(import_module(module))
    if b"@pytest_ar" in marshalled:
        # What an `assert` needs once pytest has rewritten it.
        names |= {
            "@py_builtins": builtins,
            "@pytest_ar": import_module("_pytest.assertion.rewrite"),
        }
    return FunctionType(code, names, closure=tuple(CellType() for _ in code.co_freevars))


def _fill(function: FunctionType, state: tuple[Any, ...]) -> None:
    """A step of its own, as a closure may hold its own function."""
    cells, function.__defaults__, function.__kwdefaults__, attributes, annotations = state
    function.__dict__.update(attributes)
    function.__annotations__ = annotations
    for cell, value in zip(function.__closure__ or (), cells, strict=True):
        cell.cell_contents = value
