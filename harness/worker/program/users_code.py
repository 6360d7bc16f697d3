"""Tells the user's own modules from libraries, and has a forked worker import them anew.

A fork would share what they made on import, such as a random key. A real restart does not.
"""

import os
import sys
import sysconfig
from functools import cache
from pathlib import Path
from types import ModuleType

_NOT_THE_USERS = ("<", sysconfig.get_path("stdlib"), str(Path(__file__).parents[3]))
_inherited: dict[str, ModuleType] = {}


def is_users(file: str) -> bool:
    installed = "site-packages" in file or "dist-packages" in file
    return not (installed or file.startswith(_NOT_THE_USERS))


def inherited_modules() -> list[str]:
    """The user's modules that the template has imported."""
    return list(_inherited)


def forget_users_modules() -> None:
    for name in _inherited:
        sys.modules.pop(name, None)


@cache
def _note_users_modules(module_count: int) -> None:
    """Done in the template, and only after an import, as it would slow every worker."""
    for name, module in list(sys.modules.items()):
        # Asking a lazy module for an attribute would load it.
        names = vars(module) if type(module) is ModuleType else {}
        file, folders = names.get("__file__"), names.get("__path__")
        # A native module cannot be loaded twice. A namespace package has only folders.
        place = file if str(file).endswith(".py") else not file and next(iter(folders or ()), "")
        if name != "__main__" and place and is_users(str(place)):
            _inherited[name] = module


os.register_at_fork(before=lambda: _note_users_modules(len(sys.modules)))
