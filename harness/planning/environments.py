"""Interpreters other than ours: one that the user names, or a cached one that uv builds."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

from resume_conformance.harness.processes.node import NPM, installed_version, is_npm, npm_parts
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.reports.errors import InputError

# Workers load this package from our own folder, so no environment needs it.
OURSELVES = "resume-conformance"
_NPM_NAME = re.compile(r"(@[a-z0-9][\w.-]*/)?[a-z0-9][\w.-]*", re.ASCII)
_PROBE = (
    "import importlib.metadata as m, json, sys;"
    "print(json.dumps([sys.version_info[:2], [d.metadata['Name'] for d in m.distributions()]]))"
)


def package_name(requirement: str) -> str:
    """That of an npm package keeps its prefix."""
    if is_npm(requirement):
        if not _NPM_NAME.fullmatch(name := npm_parts(requirement)[0].lower()):
            raise InputError(
                f"{requirement!r} names no npm package. Write it like npm:@mastra/core@1.55.0."
            )
        return NPM + name
    try:
        return canonicalize_name(Requirement(requirement).name)
    except InvalidRequirement:
        raise InputError(
            f"{requirement!r} is not a requirement. Write it as pip takes it: langgraph==1.2.9, "
            "or with npm: in front: npm:@mastra/core@1.55.0."
        ) from None


def installed_here(package: str) -> bool:
    """In this interpreter, or in the Node project of the current folder."""
    if is_npm(package):
        return bool(installed_version(Path.cwd(), npm_parts(package)[0]))
    return _in_this_interpreter(package)


@cache
def _in_this_interpreter(package: str) -> bool:
    return any(True for _ in metadata.distributions(name=package))


def existing_environment(path: str) -> tuple[str, Callable[[str], bool]]:
    """The interpreter at a path, or in that environment, and a test for what it has installed."""
    given = Path(path).expanduser()
    python = shutil.which(given / "bin" / "python" if given.is_dir() else given)
    if python is None:
        raise InputError(f"--python {path} is not a program. Give the path of an interpreter.")
    # Not resolved: a virtual environment's interpreter is a link to the base one.
    python = str(Path(python).absolute())
    try:
        done = subprocess.run(
            [python, "-E", "-c", _PROBE], capture_output=True, timeout=60, stdin=subprocess.DEVNULL
        )
        version, names = json.loads(done.stdout.splitlines()[-1])
    except (OSError, ValueError, TypeError, IndexError, subprocess.TimeoutExpired):
        version, names = [0], []
    if version < [3, 11]:
        raise InputError(f"--python {path} is not Python 3.11 or newer, which workers need.")
    present = {OURSELVES, *(canonicalize_name(name) for name in names if name)}
    return python, lambda name: installed_here(name) if is_npm(name) else name in present


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / OURSELVES


def built_environment(
    pins: Sequence[str], needed: Iterable[str], say: Callable[[str], None], day: str = ""
) -> str:
    """The interpreter of an environment that has `pins`, and whatever else is `needed`.

    With a `day`, it has nothing that was published after that day ended, in UTC.
    """
    requirements = sorted({*pins, *_beside(pins, needed)})
    options = [f"--exclude-newer={day}T23:59:59.999Z"] if day else []
    key = [sys.version, requirements, *options]
    folder = cached(key, pins, "bin/python", lambda new: _build(new, requirements, options), say)
    return str(folder / "bin" / "python")


def cached(
    key: object,
    pins: Sequence[str],
    vital: str,
    build: Callable[[Path], None],
    say: Callable[[str], None],
) -> Path:
    """The folder for this key. `build` makes it, unless it is there whole, with `vital` in it."""
    folder = cache_folder() / hashlib.sha256(json.dumps(key).encode()).hexdigest()[:16]
    ready = folder / "requirements.txt"
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with folder.with_suffix(".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if ready.exists() and (folder / vital).exists():
                say(f"Reusing the environment with {', '.join(pins)}.")
            else:
                say(f"Building an environment with {', '.join(pins)}.")
                shutil.rmtree(folder, ignore_errors=True)
                try:
                    build(folder)
                except InputError:
                    shutil.rmtree(folder, ignore_errors=True)
                    raise
                ready.write_text("\n".join([*pins, ""]))
    except OSError as error:
        raise InputError(
            f"No environment can be built in {folder.parent}: {error.strerror}. "
            "Set XDG_CACHE_HOME to a folder that can be written."
        ) from None
    return folder


def _beside(pins: Sequence[str], needed: Iterable[str]) -> Iterator[str]:
    """A pin sets its package's version, and the target still needs its extras of that package."""
    pinned = set(map(package_name, pins))
    for requirement in needed:
        name, extras = package_name(requirement), Requirement(requirement).extras
        if name not in {OURSELVES, *pinned}:
            yield without_minimum(requirement)
        elif extras and name != OURSELVES:
            yield f"{name}[{','.join(sorted(extras))}]"


def without_minimum(requirement: str) -> str:
    """A target's minimum is only the oldest release seen to work. Beside an old pin, try older."""
    parsed = Requirement(requirement)
    parsed.specifier = SpecifierSet(
        ",".join(str(s) for s in parsed.specifier if s.operator != ">=")
    )
    return str(parsed)


def packages_in(python: str) -> dict[str, str]:
    listed = json.loads(run_uv(["pip", "list", "--format", "json", "--python", python]))
    return {canonicalize_name(package["name"]): package["version"] for package in listed}


class InstallFailed(InputError):
    """`unresolvable` says that the index answered, and has nothing that fits."""

    def __init__(self, said: str, unresolvable: bool, heading: str = "") -> None:
        super().__init__(f"{heading}\n{said}".strip())
        self.said, self.unresolvable = said, unresolvable


def run_uv(arguments: Sequence[str], stdin: str = "", failure: str = "") -> str:
    from uv import find_uv_bin

    command = [find_uv_bin(), "--quiet", "--color", "never", *arguments]
    # Not in the user's project, whose own constraints would bind the versions.
    folder = next(path for path in (cache_folder(), *cache_folder().parents) if path.is_dir())
    done = subprocess.run(command, capture_output=True, text=True, input=stdin, cwd=folder)
    if done.returncode:
        raise InstallFailed(Redactor()(done.stderr.strip()), done.returncode == 1, failure)
    return done.stdout


def _build(folder: Path, requirements: Sequence[str], options: Sequence[str]) -> None:
    install = ["pip", "install", "--compile-bytecode", "--python", str(folder / "bin" / "python")]
    failure = f"No environment with {' '.join(requirements)} can be built:"
    run_uv(["venv", "--python", sys.executable, str(folder)], failure=failure)
    run_uv([*install, *options, *requirements], failure=failure)
