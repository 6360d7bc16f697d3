"""A package's releases and their dates. uv or npm is asked, so its settings apply."""

import re
import sys
import tomllib
from dataclasses import dataclass
from datetime import UTC

from packaging.requirements import Requirement
from packaging.version import Version

from resume_conformance.harness.planning.environments import InstallFailed, package_name, run_uv
from resume_conformance.harness.planning.node_projects import release_days
from resume_conformance.harness.processes.node import is_npm, npm_parts
from resume_conformance.reports.errors import InputError

# npm's pre-releases have no order in common with Python's.
_NPM_RELEASE = re.compile(r"\d+\.\d+\.\d+", re.ASCII)


@dataclass(frozen=True)
class Release:
    """`day` is that of its first upload, in UTC. It is empty if the index gives no dates."""

    package: str
    version: Version
    day: str = ""

    @property
    def name(self) -> str:
        return npm_parts(self.package)[0] if is_npm(self.package) else self.package

    @property
    def pin(self) -> str:
        return f"{self.package}{'@' if is_npm(self.package) else '=='}{self.version}"

    def __str__(self) -> str:
        return f"{self.name} {self.version}"


def parse_ends(old: str, new: str) -> tuple[Release, Release]:
    first, last = _parse(old), _parse(new)
    if first.package != last.package:
        raise InputError(f"{old} and {new} are different packages. Give two releases of one.")
    if first.version >= last.version:
        raise InputError(f"{old} is not older than {new}. Give the older release first.")
    return first, last


def _parse(pin: str) -> Release:
    package = package_name(pin)
    if is_npm(pin):
        if not _NPM_RELEASE.fullmatch(version := npm_parts(pin)[1]):
            raise InputError(f"{pin!r} is not one final release. Write it like npm:ai@7.1.5.")
        return Release(package, Version(version))
    requirement = Requirement(pin)
    match list(requirement.specifier):
        case [only] if only.operator == "==" and "*" not in only.version:
            if not (requirement.extras or requirement.marker):
                return Release(package, Version(only.version))
    raise InputError(f"{pin!r} is not one release. Write PACKAGE==VERSION: langgraph==1.2.9.")


def releases_between(old: Release, new: Release) -> list[Release]:
    """Oldest first, with both ends. Pre-releases count only if an end is one."""
    first, last = look_up(old), look_up(new)
    if is_npm(old.package):
        return [each for each in _on_npm(old) if first.version <= each.version <= last.version]
    early = old.version.is_prerelease or new.version.is_prerelease
    found = [last]
    while found[-1].version > first.version:
        above = found[-1].version
        # `<` would leave out the pre-releases of that version.
        below = f"{old.package}>={old.version},<={above.public},!={above.public}"
        try:
            found.append(_newest(below, "--prerelease=allow" if early else "--prerelease=disallow"))
        except InstallFailed as failure:
            if not failure.unresolvable:
                raise InputError(
                    f"The releases of {old.package} cannot be listed:\n{failure}"
                ) from None
            found.append(first)  # It was yanked, so only its exact pin finds it.
    return found[::-1]


def _on_npm(release: Release) -> list[Release]:
    days = release_days(release.name)
    versions = sorted(filter(_NPM_RELEASE.fullmatch, days), key=Version)
    return [Release(release.package, Version(version), days[version]) for version in versions]


def look_up(release: Release) -> Release:
    if is_npm(release.package):
        if found := [each for each in _on_npm(release) if each.version == release.version]:
            return found[0]
        raise InputError(f"The registry has no {release}. Check the version.")
    try:
        return _newest(release.pin, f"--refresh-package={release.package}")
    except InstallFailed as failure:
        if failure.unresolvable:
            cause = f"The package index has no {release} for this Python. Check the version"
        else:
            cause = "The package index cannot be read. Check the network, and uv's settings"
        raise InputError(f"{cause}. uv says:\n{failure}") from None


def _newest(requirement: str, *options: str) -> Release:
    compile_ = ["pip", "compile", "-", "--no-deps", "--format", "pylock.toml"]
    lock = run_uv([*compile_, "--python", sys.executable, *options], stdin=requirement)
    [package] = tomllib.loads(lock)["packages"]
    files = [package.get("sdist", {}), *package.get("wheels", [])]
    times = [file["upload-time"].astimezone(UTC) for file in files if "upload-time" in file]
    day = min(times).date().isoformat() if times else ""
    return Release(package["name"], Version(package["version"]), day)
