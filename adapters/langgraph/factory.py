"""Finds and checks the user's `MODULE:FACTORY`. Imports no framework."""

import inspect
from collections.abc import Callable
from difflib import get_close_matches
from importlib import import_module
from pathlib import Path
from typing import Any

from resume_conformance import AdapterMistake

# Optional attributes of the factory, with their parameters: those of the `Adapter` methods.
HOOKS = {
    "erase_store": ("run",),
    "copy_store": ("run", "to"),
    "restore_store": ("run", "saved"),
    "damage_store": ("run", "damage"),
}


def split_factory(text: str) -> tuple[str, str]:
    module, _, name = text.partition(":")
    if module.endswith(".py") or not all(
        part.isidentifier() for part in (*module.split("."), name)
    ):
        raise AdapterMistake(
            f"{text!r} is not MODULE:FACTORY. Fix: name a module and a function in it, "
            "as in my_saver:make for the function make in my_saver.py."
        )
    return module, name


def load_factory(text: str) -> Callable[[Path], Any]:
    module_name, name = split_factory(text)
    module = _import(module_name)
    if not hasattr(module, name):
        callables = [key for key, value in vars(module).items() if callable(value)]
        near = get_close_matches(name, callables, n=1)
        fix = f"did you mean {module_name}:{near[0]}?" if near else f"define {name}(folder) in it."
        raise AdapterMistake(f"The module {module_name} has no {name!r}. Fix: {fix}")
    factory: Callable[[Path], Any] = getattr(module, name)
    _check_call(text, factory, ("folder",))
    for hook, parameters in HOOKS.items():
        if hasattr(factory, hook):
            _check_call(f"{text}.{hook}", getattr(factory, hook), parameters)
    if hasattr(factory, "copy_store") != hasattr(factory, "restore_store"):
        how = how_to_supply(text, "copy_store", "restore_store")
        raise AdapterMistake(f"{text} has only one of copy_store and restore_store. Fix: {how}.")
    return factory


def how_to_supply(text: str, *hooks: str) -> str:
    name = split_factory(text)[1]
    return "set " + " and ".join(
        f"{name}.{hook} to a function of ({', '.join(HOOKS[hook])})" for hook in hooks
    )


def _import(name: str) -> object:
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        if isinstance(error, ModuleNotFoundError) and f"{name}.".startswith(f"{error.name}."):
            raise AdapterMistake(
                f"There is no module {name}. Fix: run from the folder that holds it, or install it."
            ) from None
        raise AdapterMistake(
            f"Importing {name} raised {type(error).__name__}: {error}. "
            f'Fix: make `python -c "import {name}"` work.'
        ) from None


def _check_call(name: str, function: Any, parameters: tuple[str, ...]) -> None:
    try:
        inspect.signature(function).bind(*parameters)
    except (TypeError, ValueError):
        raise AdapterMistake(
            f"{name} cannot be called with ({', '.join(parameters)}). "
            "Fix: make it a function that takes just that."
        ) from None
