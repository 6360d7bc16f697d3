"""Explains an error by a release that is older than its target's `requires` allow.

A minimum is the oldest release that was seen to work, so an older one is still tried.
"""

import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version

from resume_conformance.harness.processes.node import is_npm, npm_parts


def too_old(requires: Iterable[str], versions: Mapping[str, str]) -> str:
    """One line for the first package that is too old, or nothing."""
    for package, minimum, command in map(_minimum, requires):
        for name in (package, f"{package} (before)"):
            with suppress(InvalidVersion):
                if (found := Version(versions.get(name, ""))) < Version(minimum):
                    return (
                        f"{package} {found} is too old for this adapter. The oldest release "
                        f"known to work is {minimum}: {command}"
                    )
    return ""


def _minimum(requirement: str) -> tuple[str, str, str]:
    """Its package, its oldest version if it has one, and the command that installs it."""
    if is_npm(requirement):
        name, versions = npm_parts(requirement)
        minimum = versions.removeprefix(">=") if versions.startswith(">=") else ""
        return name, minimum, f"npm install {shlex.quote(name)}@latest"
    parsed = Requirement(requirement)
    minimums = [spec.version for spec in parsed.specifier if spec.operator == ">="]
    command = f"pip install {shlex.quote(str(parsed))}"
    return parsed.name, max(minimums, key=Version, default=""), command
