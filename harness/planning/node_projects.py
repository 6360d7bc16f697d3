"""Node projects other than the user's: cached folders that npm fills."""

import json
import re
import shutil
import subprocess
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from pathlib import Path

from resume_conformance.harness.planning.environments import InstallFailed, cached
from resume_conformance.harness.processes.node import find_node, npm_parts
from resume_conformance.harness.recording.redact import Redactor
from resume_conformance.reports.errors import InputError

EXACT_VERSION = re.compile(r"\d+\.\d+\.\d+(-[\w.-]+)?")


def built_project(
    pins: Sequence[str], needed: Iterable[str], say: Callable[[str], None], day: str = ""
) -> Path:
    """A folder that has `pins`, and whatever else is `needed`, as they were when `day` ended in
    UTC. With no day, that of the newest release that is pinned exactly counts."""
    node = find_node()
    if node.lack:
        raise InputError(f"{pins[0]} cannot be installed; {node.lack}.")
    pinned = {name: versions or "*" for name, versions in map(npm_parts, pins)}
    wanted = {npm_parts(requirement)[0]: "*" for requirement in needed} | pinned

    def build(folder: Path) -> None:
        days = [_day_of(name, v, day) for name, v in pinned.items() if EXACT_VERSION.fullmatch(v)]
        last = day or max(days, default="")
        folder.mkdir()
        (folder / "package.json").write_text(json.dumps({"private": True, "dependencies": wanted}))
        before = [f"--before={last}T23:59:59.999Z"] if last else []
        failure = f"No environment with {' '.join(pins)} can be built:"
        run_npm(["install", "--prefix", str(folder), "--no-audit", "--no-fund", *before], failure)

    # A native module is built for one major release of Node.
    key = ["node", node.version.partition(".")[0], sorted(wanted.items()), day]
    return cached(key, pins, "node_modules", build, say)


def _day_of(package: str, version: str, last_day: str) -> str:
    """npm would blame a release that it cannot find on a conflict between the other packages."""
    day = release_days(package).get(version)
    if day is None:
        fix = f"`npm view {package} versions` lists its releases."
        raise InstallFailed(f"The registry has no {package} {version}. {fix}", True)
    if last_day and day > last_day:
        fix = "Give --exclude-newer a later day."
        raise InstallFailed(f"{package} {version} came out on {day}, after {last_day}. {fix}", True)
    return day


def release_days(package: str) -> dict[str, str]:
    """Each version's day in UTC, which is empty if the registry gives none."""
    failure = f"The releases of {package} cannot be listed. npm says:"
    view = json.loads(run_npm(["view", "--json", package, "name", "versions", "time"], failure))
    times, versions = view.get("time", {}), view["versions"]
    return {
        version: str(datetime.fromisoformat(times[version]).astimezone(UTC).date())
        if version in times
        else ""
        for version in ([versions] if isinstance(versions, str) else versions)
    }


def packages_of_project(project: Path) -> dict[str, str]:
    manifests = (project / "node_modules").glob
    found = [*manifests("[!@]*/package.json"), *manifests("@*/*/package.json")]
    return {p["name"]: p["version"] for p in (json.loads(file.read_bytes()) for file in found)}


def run_npm(arguments: Sequence[str], failure: str) -> str:
    if not (npm := shutil.which("npm")):
        raise InputError("There is no npm on the PATH. Install it with Node.")
    done = subprocess.run(
        [npm, "--loglevel=error", "--no-color", *arguments],
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
        # Not in the user's project, whose own settings would bind the versions.
        cwd="/",
    )
    if done.returncode:
        said = "\n".join(done.stderr.strip().splitlines()[:12])
        raise InstallFailed(Redactor()(said), False, failure)
    return done.stdout
