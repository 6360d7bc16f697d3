"""The user's Node, and the packages of a Node project."""

import json
import shutil
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

# The first release with `module.registerHooks`.
OLDEST = (22, 15)
# A requirement that begins with this names a package of npm's: `npm:@mastra/core@>=1.55.0`.
NPM = "npm:"


class Node(NamedTuple):
    """`lack` says what to install, if it is absent or too old."""

    program: str
    version: str
    lack: str


def find_node() -> Node:
    return _probe(shutil.which("node"))


@cache
def _probe(on_path: str | None) -> Node:
    """The real program is asked for, since a version manager's shim needs the user's own home."""
    wanted = f"install Node {'.'.join(map(str, OLDEST))} or newer"
    if on_path is None:
        return Node("", "", f"there is no node on the PATH: {wanted}")
    try:
        command = [on_path, "-p", "JSON.stringify([process.execPath, process.versions.node])"]
        done = subprocess.run(command, capture_output=True, timeout=60, stdin=subprocess.DEVNULL)
        program, version = json.loads(done.stdout.splitlines()[-1])
        too_old = tuple(map(int, version.split(".")[:2])) < OLDEST
    except (OSError, ValueError, IndexError, subprocess.TimeoutExpired):
        return Node("", "", f"{on_path} does not run: {wanted}")
    return Node(program, version, f"Node {version} is too old: {wanted}" if too_old else "")


def npm_parts(requirement: str) -> tuple[str, str]:
    """Its package's name, and the versions that it allows, if it says."""
    spec = requirement[len(NPM) :]
    name, _, versions = spec[1:].partition("@")
    return spec[:1] + name, versions


def is_npm(requirement: str) -> bool:
    return requirement.lower().startswith(NPM)


def installed_version(project: Path, package: str) -> str:
    """Of the package that an import in that folder would find. Empty if there is none."""
    for folder in (project, *project.parents):
        with suppress(OSError, ValueError, KeyError, TypeError):
            manifest = folder / "node_modules" / package / "package.json"
            return str(json.loads(manifest.read_bytes())["version"])
    return ""
