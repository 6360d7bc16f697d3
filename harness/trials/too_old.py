"""Explains an error by a release that is older than its target's `requires` allow.

A minimum is the oldest release that was seen to work, so an older one is still tried.
"""

import shlex
from collections.abc import Iterable, Mapping

from packaging.requirements import Requirement
from packaging.version import InvalidVersion, Version


def too_old(requires: Iterable[str], versions: Mapping[str, str]) -> str:
    """One line for the first package that is too old, or nothing."""
    for requirement in map(Requirement, requires):
        minimums = [Version(s.version) for s in requirement.specifier if s.operator == ">="]
        for name in (requirement.name, f"{requirement.name} (before)"):
            try:
                found = Version(versions.get(name, ""))
            except InvalidVersion:
                continue
            if minimums and found < max(minimums):
                return (
                    f"{requirement.name} {found} is too old for this adapter. The oldest release "
                    f"known to work is {max(minimums)}: pip install {shlex.quote(str(requirement))}"
                )
    return ""
