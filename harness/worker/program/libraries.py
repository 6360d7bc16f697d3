"""A template for warm starts imports this. It loads the libraries that a cold run was seen to, and
notes what they took from their surroundings: variables, the working folder, and files."""

import fcntl
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from resume_conformance.harness.worker.program.users_code import inherited_modules

_before, _folder = dict(os.environ), Path.cwd()
_read: set[str] = set()
# "variables" if the libraries listed all of them, and "folder" if they used the working one.
_used: set[str] = set()
_notes = [
    line.split(" ", 1) for line in Path(_before["RESUME_SWEEP_NOTES"]).read_text().splitlines()
]
# A shell sets these anew for each command.
_OF_THE_SHELL = {"_", "OLDPWD", "SHLVL", "RESUME_SWEEP_NOTES"}
_EVENTS_WITH_A_PATH = {"open", "os.listdir", "os.mkdir", "os.scandir", "sqlite3.connect"}


def _load() -> None:
    is_loading = True

    def audit(event: str, arguments: tuple[Any, ...]) -> None:
        if is_loading and event in _EVENTS_WITH_A_PATH:
            _note_path(*arguments)

    sys.addaudithook(audit)
    with ExitStack() as undo:

        def watch(owner: object, name: str, note: Callable[..., object]) -> None:
            call = getattr(owner, name)

            def noted(*given: Any, **options: Any) -> Any:
                if is_loading:
                    note(*given)
                return call(*given, **options)

            # A module's function does not become a method where a class keeps it.
            setattr(owner, name, noted if isinstance(owner, type) else staticmethod(noted))
            undo.callback(setattr, owner, name, call)

        watch(type(os.environ), "__getitem__", lambda _, name: _read.add(os.fsdecode(name)))
        watch(type(os.environ), "__iter__", lambda _: _used.add("variables"))
        watch(os, "getcwd", lambda: _used.add("folder"))
        watch(os, "stat", _note_path)
        for name in dict.fromkeys(name for verb, name in _notes if verb in ("library", "standard")):
            # The program will import it again, and meet the same error.
            with suppress(Exception):
                import_module(name)
    is_loading = False


def _note_path(path: object = None, *_: object) -> None:
    if isinstance(path, str | bytes | os.PathLike) and not os.path.isabs(path):  # noqa: PTH117
        _used.add("folder")


def _files_being_written() -> Iterator[Path]:
    for link in Path("/proc/self/fd").iterdir():
        with suppress(OSError):
            if link.is_file() and fcntl.fcntl(int(link.name), fcntl.F_GETFL) & os.O_ACCMODE:
                yield link.readlink()


def variables_set() -> dict[str, str]:
    """Those that the libraries set as they were imported."""
    return dict(os.environ.items() - _before.items())


def why_not(env: dict[str, str]) -> str:
    """Why a fork would differ from a new process with this environment, if it would."""
    if own := inherited_modules():
        return f"a library imports the program's own module {own[0]}"
    if _kept_open:
        return f"a library opens {min(_kept_open).name} as it is imported"
    if "folder" in _used and Path.cwd() != _folder:
        return "a library uses the working folder as it is imported"
    by_the_program, known = ({n for verb, n in _notes if verb == v} for v in ("sets", "has"))
    new = {name for name in env.keys() - known if not name.startswith("RESUME_")}
    for name in sorted((_read | new if "variables" in _used else _read) - _OF_THE_SHELL):
        if name in by_the_program or env.get(name) != _before.get(name):
            return f"a library reads {name} as it is imported"
    return ""


_own_files = set(_files_being_written())
_load()
_kept_open = set(_files_being_written()) - _own_files
