"""A template for warm starts imports this. It loads the libraries that a cold run was seen to, and
notes what they took from the environment."""

import os
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from resume_conformance.harness.worker.program.users_code import inherited_modules

_before = dict(os.environ)
_read: set[str] = set()
_notes = [
    line.split(" ", 1) for line in Path(_before["RESUME_SWEEP_NOTES"]).read_text().splitlines()
]
# A shell sets these anew for each command.
_OF_THE_SHELL = {"_", "OLDPWD", "SHLVL", "RESUME_SWEEP_NOTES"}


def _load() -> None:
    kind = type(os.environ)
    get = kind.__getitem__

    def get_and_note(self: "os._Environ[str]", name: str) -> str:
        _read.add(os.fsdecode(name))
        return get(self, name)

    kind.__getitem__ = get_and_note  # type: ignore[method-assign]
    for name in dict.fromkeys(name for verb, name in _notes if verb != "sets"):
        # The program will import it again, and meet the same error.
        with suppress(Exception):
            import_module(name)
    kind.__getitem__ = get  # type: ignore[method-assign]


def variables_set() -> dict[str, str]:
    """Those that the libraries set as they were imported."""
    return dict(os.environ.items() - _before.items())


def why_not(env: dict[str, str]) -> str:
    """Why a fork would differ from a new process with this environment, if it would."""
    if own := inherited_modules():
        return f"a library imports the program's own module {own[0]}"
    by_the_program = {name for verb, name in _notes if verb == "sets"}
    for name in sorted(_read - _OF_THE_SHELL):
        if name in by_the_program or env.get(name) != _before.get(name):
            return f"a library reads {name} as it is imported"
    return ""


_load()
